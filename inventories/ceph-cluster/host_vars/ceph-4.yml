---
lab_drives:
  1: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL41
  2: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL42
  3: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL43
  4: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL44
