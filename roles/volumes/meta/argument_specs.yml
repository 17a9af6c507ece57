---
argument_specs:
  main:
    short_description: Build, find and mount a server's volumes
    options:
      volumes_by_name:
        description: Each volume as in the plan, with all of C(mount), C(disks), C(raid), C(device), C(existing),
          C(chunk_bytes), C(data_disks), C(threads) and C(stripe_cache). One with a C(slot) is a drive, and is mounted
          by its label.
        type: dict
        required: true
      volumes_staged:
        description: Install the tools, and leave the disks alone.
        type: bool
        default: false
