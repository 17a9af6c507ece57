"""Checkpoints, from the local disk through the pool to the object store."""
