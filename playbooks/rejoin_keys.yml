---
# For `mountwright rejoin`, which asks about all new host keys at once. It logs in nowhere, and changes nothing.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: rejoin

- name: Look at the host keys
  hosts: clients
  gather_facts: false
  tasks:
    - name: The desktop shows its host key
      mountwright.storage.trust:
        address: "{{ lab_addresses[inventory_hostname] | default(lab_address) | default('') }}"
        only_look: true
