---
# Both halves of a GB10's port, behind a switch stand-in, on TCP and on RDMA.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
