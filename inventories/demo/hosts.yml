---
# The lab of scripts/demo: one server, a client on RDMA and a client on TCP.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"
  children:
    nfs_servers:
      hosts:
        store:
    clients:
      hosts:
        spark-01:
          lab_nfs: {transport: rdma}
        spark-02:
          lab_nfs: {transport: tcp, nconnect: 4}
      vars:
        lab_links: [{interface: enp1s0f0np0, network: storage}]
