"""Choosing a method and its settings by cross-validation inside the training pairs."""
