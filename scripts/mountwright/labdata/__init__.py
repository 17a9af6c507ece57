"""The `labdata` command. It imports nothing else of ours, so that a client can run it as one file."""
