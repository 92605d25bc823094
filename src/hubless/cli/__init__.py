"""The `hubless` command."""
