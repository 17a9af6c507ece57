---
# The real cephadm and daemons on three virtual machines, with two desktops.
scenario:
  test_sequence: [destroy, create, converge, idempotence, verify, destroy]
