---
# ansible-playbook -i lab playbooks/rejoin.yml --limit HOSTS; docs/fleet.md has the options.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: rejoin

- name: Take the desktops in
  hosts: clients
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  roles:
    - role: mountwright.storage.rejoin
      vars:
        rejoin_others: "{{ mountwright_lab.others }}"
        rejoin_address: "{{ lab_addresses[inventory_hostname] | default(lab_address) | default('') }}"
        rejoin_first_user: "{{ lab_first_user | default('') }}"
        rejoin_admin_key: "{{ lab_admin_key | default('') }}"
        rejoin_new_identity: "{{ lab_new_identity | default(false) | bool }}"

- name: Build them
  ansible.builtin.import_playbook: site.yml
