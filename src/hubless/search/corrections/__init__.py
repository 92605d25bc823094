"""Hubness corrections: each re-scores queries and labels that already share a space."""
