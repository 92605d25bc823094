"""Generators, corpora, projections and splits."""
