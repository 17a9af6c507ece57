"""The `labdata` command. It imports nothing else of ours, so that a client can run it as one file."""

# Of the whole project. It stands here because a client has no package metadata.
__version__ = "0.1.0"
