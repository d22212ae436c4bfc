"""Text, pictures and exports, each a function of a `Tree`."""
