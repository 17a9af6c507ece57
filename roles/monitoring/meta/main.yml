---
# Generated from argument_specs.yml by scripts/generate.py.
galaxy_info:
  author: Mountwright contributors
  description: "Run or remove a host's exporter, and Prometheus and Alertmanager on their host"
  license: GPL-3.0-or-later
  min_ansible_version: "2.19.0"
  standalone: false
dependencies: []
