"""Downloading files over HTTP: addresses, transfers, checksums and receipts."""
