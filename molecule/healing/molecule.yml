---
# The lab of the scenario `ceph`, as its disks, servers and desktops come and go.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
