---
# Two servers, so that the catalogue also has to speak for disks that are not its own.
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24}
    lab_links: [{interface: eth1, network: storage}]
    lab_archive: {catalogue: shelf-1, writers: [desk-3]}
  children:
    archive_servers:
      hosts:
        shelf-1: {lab_drives: [/dev/disk/by-id/virtio-a]}
        shelf-2: {lab_drives: [/dev/disk/by-id/virtio-a, /dev/disk/by-id/virtio-b]}
    clients:
      hosts:
        desk-3:
