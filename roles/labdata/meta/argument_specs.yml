---
argument_specs:
  main:
    short_description: Put the labdata command on a client, and run its checkpoint services
    options:
      labdata_client:
        description: The host's C(labdata) in the plan. Only C(cache) is needed. Empty removes it.
        type: dict
        required: true
      labdata_archive_write_key:
        description: Needed with C(archive). Only a host that C(writes) is sent it.
        type: raw
        no_log: true
        default: ""
      labdata_minio_secret_keys:
        description: By user, for services with a C(store).
        type: dict
        no_log: true
        default: {}
      labdata_staged:
        description: Install and configure without activating.
        type: bool
        default: false
