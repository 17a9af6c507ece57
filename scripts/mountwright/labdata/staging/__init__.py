"""Copies of data sets on the local disk."""
