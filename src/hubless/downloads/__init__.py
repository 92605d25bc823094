"""Fetching public files over HTTP, and the record of what was fetched."""
