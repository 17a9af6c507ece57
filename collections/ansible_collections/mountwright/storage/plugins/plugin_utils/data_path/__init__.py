"""The archive and `labdata`, on the controller."""
