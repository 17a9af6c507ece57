---
- name: Install labdata
  hosts: clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.labdata
      vars:
        labdata_client: {cache: /var/tmp}
