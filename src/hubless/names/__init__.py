"""Telling apart people who share a name."""
