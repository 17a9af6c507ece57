---
lab_drives:
  1: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL31
  2: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL32
  3: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL33
  4: /dev/disk/by-id/nvme-EXAMPLE_15TB_SERIAL34
