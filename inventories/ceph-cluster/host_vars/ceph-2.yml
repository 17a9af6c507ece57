---
lab_drives:
  1: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL21
  2: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL22
  3: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL23
  4: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL24
