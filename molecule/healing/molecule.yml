---
# A cluster with CephFS, as its disks, servers and desktops come and go.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
