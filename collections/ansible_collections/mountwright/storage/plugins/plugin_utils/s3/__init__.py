"""What the object stores of all systems have in common: buckets, users, certificates and clients."""
