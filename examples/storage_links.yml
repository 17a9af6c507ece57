---
- name: Give each host a storage link
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  vars:
    addresses: {store-1: 192.0.2.11, desk-2: 192.0.2.12}
  roles:
    - role: mountwright.storage.storage_links
      vars:
        storage_links_list:
          - interface: eth1
            device: eth1
            address: "{{ addresses[inventory_hostname] }}/24"
            mtu: 9000
            tagged: false
            managed: true
