---
# What holds for the whole lab. Every setting is in docs/inventory.md.
lab_networks:
  storage:
    subnet: 10.20.1.0/24  # a range that nothing else uses
    mtu: 9000             # the switch must allow it too

lab_nfs:
  transport: rdma  # or tcp. A group's or host's own lab_nfs replaces all of this one.
  # fallback: true   # mount over TCP, with a warning, when RDMA does not work

lab_monitoring:
  notify:  # who is told when a disk dies: an e-mail address or a webhook; see docs/monitoring.md

# For accounts with the same numbers everywhere, and for shares with `per_user: true`; see docs/people.md.
# lab_people: {roster: group_vars/all/people.csv}   # `mountwright people import` writes it

lab_shares:
  models:
    server: store
    volume: pool
    mount: /shared/models
    access: read-only
    writers: [spark-01]  # the desktop that downloads models
  checkpoints:
    server: store
    volume: pool
    mount: /shared/checkpoints
    access: read-write
    quota: 10 TB
    # group: 5000   # only this group writes; without it, everyone does
