---
# Generated from meta/argument_specs.yml by scripts/generate.py.
ceph_s3_seconds: 1200

# Written by hand from here on.
ceph_s3_secret_keys: "{{ lab_ceph_secret_keys | default({}, true) }}"
ceph_s3_folder: "{{ lookup('mountwright.storage.lab_folder') }}"
