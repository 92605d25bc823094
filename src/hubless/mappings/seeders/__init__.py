"""Seed dictionaries for two spaces with no pairs, or too few. Start at `search.find_pairs`.

Throughout, `links` are pairs of row numbers, with the source's first and the target's second.
"""
