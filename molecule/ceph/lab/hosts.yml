---
all:
  vars:
    lab_networks:
      storage: {subnet: 192.0.2.0/24, mtu: 9000}
    lab_links: [{interface: enp1s0f0np0, network: storage}]
    lab_people: {roster: group_vars/all/people.csv, groups: {vision: 30001}}
    lab_ceph:
      # create.yml links it to the image that molecule/ceph_image.py builds.
      image: {name: "localhost/ceph-for-tests:18", file: ../ceph-image.tar, allow_insecure: true}
      s3:
        buckets: {datasets: {versioning: true}, private: {quota: 50 MB, expiry: 30 days}}
        users:
          curator: {write: [datasets]}
          trainer: {read: [datasets]}
      rbd:
        machines:
          images: {first-disk: 64 MiB}
          clients: [spark-02, spark-03]
    lab_backup: {repository: "rest:https://backup.test/lab"}
    lab_shares:
      work: {type: cephfs, mount: /shared/work, access: read-write, group: vision, mode: "2770", quota: 64 MiB}
      people: {type: cephfs, mount: /shared/people, per_user: true, user_quota: 16 MiB, snapshots: false}
      models: {type: cephfs, mount: /shared/models, writers: [spark-02]}
  children:
    ceph_servers:
      hosts:
        ceph-1:
          lab_links: [{interface: enp1s0f0np0, network: storage, address: 192.0.2.1}]
          lab_drives: [/dev/disk/by-id/nvme-A]
        ceph-2:
          lab_links: [{interface: enp1s0f0np0, network: storage, address: 192.0.2.2}]
          lab_drives: [/dev/disk/by-id/nvme-B]
        ceph-3:
          lab_links: [{interface: enp1s0f0np0, network: storage, address: 192.0.2.3}]
          lab_drives: [/dev/disk/by-id/nvme-C]
    clients:
      hosts:
        spark-02:
        spark-03:
