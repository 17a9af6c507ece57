---
argument_specs:
  main:
    short_description: Serve mounted disks as an archive with no redundancy
    options:
      archive_server:
        description: Its C(url) and C(subnet), its C(drives) as mount points by slot, the C(servers) as URLs by name,
          and whether it C(has_catalogue). Empty removes the services and leaves the files.
        type: dict
        required: true
      archive_write_key:
        description: At least 24 characters. The read key and the secret of links follow from it.
        type: raw
        no_log: true
        default: ""
      archive_uid:
        description: Of the user that owns the files.
        type: int
        default: 801
      archive_staged:
        description: Install and configure without activating.
        type: bool
        default: false
