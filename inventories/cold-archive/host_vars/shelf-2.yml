---
# Number the slots as the bays are labelled, so that a fault names the disk to pull.
lab_drives:
  1: /dev/disk/by-id/ata-EXAMPLE_24TB_SHELF2_BAY1
  2: /dev/disk/by-id/ata-EXAMPLE_24TB_SHELF2_BAY2
  3: /dev/disk/by-id/ata-EXAMPLE_24TB_SHELF2_BAY3
  4: /dev/disk/by-id/ata-EXAMPLE_24TB_SHELF2_BAY4
  5: /dev/disk/by-id/ata-EXAMPLE_24TB_SHELF2_BAY5
  6: /dev/disk/by-id/ata-EXAMPLE_24TB_SHELF2_BAY6
