"""Measures of accuracy, hubness and clustering."""
