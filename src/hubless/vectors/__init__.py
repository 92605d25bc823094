"""The calls on two sets of vectors with keys: `fit`, `match` and `export`."""
