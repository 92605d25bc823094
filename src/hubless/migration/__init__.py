"""From one embedding model to another: search on the way, and what it is expected to keep."""
