---
lab_drives:
  1: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL41
  2: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL42
  3: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL43
  4: /dev/disk/by-id/ata-EXAMPLE_20TB_SERIAL44
