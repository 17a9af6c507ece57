---
lab_networks:
  storage: {subnet: 192.0.2.0/24, mtu: 9000}
  replication: {subnet: 198.51.100.0/24, mtu: 9000}

lab_ceph:
  network: storage
  cluster_network: replication
  monitors: [ceph-1, ceph-2, ceph-3]
  replicas: 3
  disk_size: 15.36 TB
  disk_read: 7000 MB/s
  disk_write: 3600 MB/s

lab_shares:
  models:
    type: cephfs
    mount: /shared/models
    writers: [spark-11]
    quota: 10 TB
  work:
    type: cephfs
    mount: /shared/work
    access: read-write
    quota: 20 TB
