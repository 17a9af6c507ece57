---
# Two shelves of plain disks and four desktops. Replace the .example names with your own.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"
    ansible_user: labadmin

archive_servers:
  hosts:
    shelf-[1:2]:
  vars:
    lab_links:
      - {interface: ens1f0np0, network: storage}

clients:
  hosts:
    spark-[11:14]:
  vars:
    lab_links:
      - {interface: enp1s0f1np1, network: storage}
    lab_data: {cache_limit: 1 TB}
