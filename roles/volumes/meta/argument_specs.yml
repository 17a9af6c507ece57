---
argument_specs:
  main:
    short_description: Build, find and mount a server's volumes
    options:
      volumes_by_name:
        description: Each volume as in the plan, with all of C(mount), C(disks), C(raid), C(device), C(existing),
          C(chunk_bytes), C(data_disks), C(threads) and C(stripe_cache). One with a C(slot) is a drive, and is mounted
          by its label. One with C(encryption), which has C(tpm2) and a list C(tang), gets LUKS2. An array may have C(spares).
        type: dict
        required: true
      volumes_passphrases:
        description: The recovery passphrase of each encrypted volume by its name, and of all drives as C(drives).
        type: raw
        default: {}
        no_log: true
      volumes_thumbprints:
        description: The thumbprint for each entry of C(tang) that has a C(host) beside its C(url), by that host.
        type: dict
        default: {}
      volumes_staged:
        description: Install the tools, and leave the disks alone.
        type: bool
        default: false
