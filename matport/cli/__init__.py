"""The `matport` command."""
