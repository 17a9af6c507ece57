"""The rehearsal twin: a small, sealed copy of a lab in containers or virtual machines."""
