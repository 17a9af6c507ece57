---
# Generated from argument_specs.yml by scripts/generate.py.
galaxy_info:
  author: Mountwright contributors
  description: "Run Lustre's targets on ZFS, and keep its shares; put all its servers in one play"
  license: GPL-3.0-or-later
  min_ansible_version: "2.19.0"
  standalone: false
dependencies: []
