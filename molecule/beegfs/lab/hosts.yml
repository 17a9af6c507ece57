---
# Three hosts with several roles each, since every virtual machine costs minutes. node-3 becomes a server in a test.
all:
  vars:
    lab_networks:
      fast: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links:
      - {interface: eth1, network: fast}
    lab_beegfs:
      packages: "{{ lookup('ansible.builtin.env', 'BEEGFS_PACKAGES') }}"
      version: "{{ lookup('ansible.builtin.env', 'BEEGFS_VERSION') or '8.3.1' }}"
      transport: rdma
    lab_shares:
      work:
        type: beegfs
        mount: /shared/work
        access: read-write
        stripe: {chunk: 128 KiB, targets: 4, folders: {small: {targets: 1}}}
      models: {type: beegfs, mount: /shared/models, writers: [node-2]}
  hosts:
    node-1:
      lab_beegfs_id: 1
      lab_volumes:
        meta: {mount: /srv/meta, device: /dev/disk/by-id/virtio-a, beegfs: {role: meta, id: 1}}
        more: {mount: /srv/more, device: /dev/disk/by-id/virtio-b, beegfs: {role: meta, id: 11}}
        a: {mount: /srv/a, device: /dev/disk/by-id/virtio-c, beegfs: {role: storage, id: 101}}
        b: {mount: /srv/b, device: /dev/disk/by-id/virtio-d, beegfs: {role: storage, id: 102}}
    node-2:
      lab_beegfs_id: 2
      lab_volumes:
        a: {mount: /srv/a, device: /dev/disk/by-id/virtio-a, beegfs: {role: storage, id: 201}}
    node-3:
      lab_beegfs_id: 3
      lab_volumes:
        a: {mount: /srv/a, device: /dev/disk/by-id/virtio-a, beegfs: {role: storage, id: 301}}

beegfs_mgmt:
  hosts:
    node-1:
beegfs_meta:
  hosts:
    node-1:
beegfs_storage:
  hosts:
    node-[1:3]:
clients:
  hosts:
    node-[2:3]:
