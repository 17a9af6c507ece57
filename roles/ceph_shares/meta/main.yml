---
# Generated from argument_specs.yml by scripts/generate.py.
galaxy_info:
  author: Mountwright contributors
  description: "Keep CephFS, its shares with their quotas, and the rights of its clients"
  license: GPL-3.0-or-later
  min_ansible_version: "2.19.0"
  standalone: false
dependencies: []
