---
# Generated from meta/argument_specs.yml by scripts/generate.py.
lustre_server_people: []
lustre_server_staged: false
