---
lab_drives:
  1: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL21
  2: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL22
  3: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL23
  4: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL24
