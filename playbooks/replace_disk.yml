---
# ansible-playbook -i lab playbooks/replace_disk.yml -e lab_new_disk=/dev/disk/by-id/NEW; see docs/runbook.md.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: replace_disk

- name: Replace a failed disk
  hosts: all
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: The array rebuilds onto the new disk
      mountwright.storage.replace_disk:
        volumes: "{{ mountwright_lab.plan.hosts[inventory_hostname].volumes }}"
        disk: "{{ mountwright_lab.new_disk.path }}"
        erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
      when: inventory_hostname == mountwright_lab.new_disk.host and 'pool' not in mountwright_lab.new_disk
      register: mountwright_replaced
      timeout: 1200

    - name: A pool of Lustre's rebuilds onto the new disk
      mountwright.storage.lustre_replace_disk:
        pools: "{{ mountwright_lab.plan.hosts[inventory_hostname].lustre.pools }}"
        disk: "{{ mountwright_lab.new_disk.path }}"
        erase: "{{ query('mountwright.storage.consent', 'lab_erase') }}"
      when: inventory_hostname == mountwright_lab.new_disk.host and 'pool' in mountwright_lab.new_disk
      timeout: 1200

    - name: Show the array's state
      ansible.builtin.debug:
        msg: "{{ mountwright_replaced.checks[0].detail }}"
      when: mountwright_replaced.checks is defined
