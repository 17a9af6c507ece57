---
# Generated from meta/argument_specs.yml by scripts/generate.py.
lustre_client_staged: false
