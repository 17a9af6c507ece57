---
# Generated from meta/argument_specs.yml by scripts/generate.py.
monitoring_clusters: {}
monitoring_minio: {}
monitoring_beegfs: {}
monitoring_settings: {}
monitoring_smtp_password: ''
