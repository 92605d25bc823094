"""Texts and photos to vectors, through pretrained models."""
