"""Exact ranking in blocks, and the hubness corrections."""
