---
# Generated from meta/argument_specs.yml by scripts/generate.py.
ceph_client_staged: false
