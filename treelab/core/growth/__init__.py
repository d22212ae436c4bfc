"""The steps that the builder takes at each level: tally, propose, score, choose, partition."""
