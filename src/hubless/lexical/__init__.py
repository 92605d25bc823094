"""Evidence from the characters of keys."""
