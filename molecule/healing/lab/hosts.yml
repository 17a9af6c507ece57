---
# CephFS alone: the scenario `ceph` has the gateways, which would only slow each recovery here.
all:
  vars:
    lab_ceph:
      image: {name: "localhost/ceph-for-tests:18", file: ../../ceph/ceph-image.tar, allow_insecure: true}
    lab_people: {roster: ../../ceph/lab/group_vars/all/people.csv, groups: {vision: 30001}}
    lab_shares:
      work: {type: cephfs, mount: /shared/work, access: read-write, group: vision, mode: "2770", quota: 64 MiB}
      people: {type: cephfs, mount: /shared/people, per_user: true, snapshots: false}
      models: {type: cephfs, mount: /shared/models, writers: [spark-02]}
    lab_networks:
      storage: {subnet: 192.0.2.0/24}
    lab_links: [{interface: enp1s0f0np0, network: storage}]
  children:
    ceph_servers:
      hosts:
        ceph-1:
          lab_drives: [/dev/disk/by-id/nvme-A]
          lab_links: [{interface: enp1s0f0np0, network: storage, address: 192.0.2.1}]
        ceph-2:
          lab_drives: [/dev/disk/by-id/nvme-B]
          lab_links: [{interface: enp1s0f0np0, network: storage, address: 192.0.2.2}]
        ceph-3:
          lab_drives: [/dev/disk/by-id/nvme-C]
          lab_links: [{interface: enp1s0f0np0, network: storage, address: 192.0.2.3}]
    clients:
      hosts:
        spark-[02:03]:
