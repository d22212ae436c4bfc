"""Questions from the literature, each answered by one command. README.md has the findings."""
