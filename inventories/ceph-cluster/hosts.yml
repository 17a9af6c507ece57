---
# Four Ceph servers, so that a lost one can be healed, and four desktops. Replace the .example names with your own.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"
    ansible_user: labadmin

ceph_servers:
  hosts:
    ceph-[1:4]:
  vars:
    lab_links:
      - {interface: ens1f0np0, network: storage, speed: 100G}
      - {interface: ens1f1np1, network: replication, speed: 100G}

clients:
  hosts:
    spark-[11:14]:
  vars:
    lab_links:
      - {interface: enp1s0f1np1, network: storage, speed: 100G}
