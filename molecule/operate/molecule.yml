---
# A lab is discovered, grown, moved and rebooted while a job writes to it.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
