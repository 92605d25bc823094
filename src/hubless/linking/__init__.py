"""Linking two tables, and one-to-one matching, in which each label is used at most once."""
