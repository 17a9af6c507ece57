---
# Generated from argument_specs.yml by scripts/generate.py.
galaxy_info:
  author: Mountwright contributors
  description: "Make Ceph's pools of block devices and their images, through the first monitor in the play"
  license: GPL-3.0-or-later
  min_ansible_version: "2.19.0"
  standalone: false
dependencies: []
