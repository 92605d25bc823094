"""A mapping and a correction together: tuning, choosing, storing and exporting them."""
