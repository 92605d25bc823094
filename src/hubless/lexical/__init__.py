"""Evidence from words and characters: spelling, BM25 and character n-grams."""
