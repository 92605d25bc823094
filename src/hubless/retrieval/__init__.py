"""Texts in, passages out: a model, a correction of hubs and BM25, combined for each corpus."""
