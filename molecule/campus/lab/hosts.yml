---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24}
    lab_links:
      - {interface: eth1, network: storage}
    lab_people: {roster: group_vars/all/people.csv, groups: {vision: 30001}}
    lab_shares:
      people: {server: store-1, volume: private, mount: /shared/people, per_user: true, user_quota: 20 MB}
      data: {server: store-1, volume: open, mount: /shared/data, access: read-write, group: vision}

nfs_servers:
  hosts:
    store-1:
      lab_volumes:
        private: {mount: /srv/private, device: /dev/disk/by-id/virtio-a}
        open: {mount: /srv/open, device: /dev/disk/by-id/virtio-b}

clients:
  hosts:
    desk-2:
      lab_data: true
