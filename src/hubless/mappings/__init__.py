"""Mappings: training pairs in, a transform for each side out."""
