"""The plain-disk archive: its client, and the service on each server."""
