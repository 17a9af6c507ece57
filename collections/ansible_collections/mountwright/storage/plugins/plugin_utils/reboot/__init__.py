"""The order of a lab's reboots."""
