---
# A term: two class lists, a first login, a container, a purge, a notification, and leaving.
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
