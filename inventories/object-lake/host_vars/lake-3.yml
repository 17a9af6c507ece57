---
lab_drives:
  1: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL31
  2: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL32
  3: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL33
  4: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL34
