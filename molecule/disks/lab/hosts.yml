---
# The server is its own client. The twin numbers the disks in this order, from twin1.
nfs_servers:
  hosts:
    store:
      lab_networks:
        storage: {subnet: 192.0.2.0/24}
      lab_links: [{interface: eth0, network: storage, address: 192.0.2.1}]
      lab_shares:
        data: {server: store, volume: six, mount: /shared/data, access: read-write, quota: 32 MiB}
        whole: {server: store, volume: ready, path: /srv/ready, mount: /shared/whole, access: read-write, owner: ada}
        old: {server: store, volume: old, mount: /shared/old, quota: 16 MiB}
      lab_volumes:
        six: {mount: /srv/six, raid: 6, disks: [/dev/disk/by-id/a, /dev/disk/by-id/b, /dev/disk/by-id/c, /dev/disk/by-id/d]}
        ten: {mount: /srv/ten, raid: 10, disks: [/dev/disk/by-id/e, /dev/disk/by-id/f, /dev/disk/by-id/g, /dev/disk/by-id/h]}
        one: {mount: /srv/one, raid: 1, disks: [/dev/disk/by-id/i, /dev/disk/by-id/j]}
        zero: {mount: /srv/zero, raid: 0, disks: [/dev/disk/by-id/k, /dev/disk/by-id/l]}
        ready: {mount: /srv/ready, device: /dev/disk/by-id/m}
        old: {mount: /srv/old, existing: true}
clients:
  hosts:
    store:
