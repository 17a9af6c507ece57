"""The `mountwright` command."""
