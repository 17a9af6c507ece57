---
# Generated from argument_specs.yml by scripts/generate.py.
galaxy_info:
  author: Mountwright contributors
  description: "Run Ceph's S3 gateways with their buckets and users, through the first monitor in the play"
  license: GPL-3.0-or-later
  min_ansible_version: "2.19.0"
  standalone: false
dependencies: []
