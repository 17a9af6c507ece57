"""Lustre on the controller."""
