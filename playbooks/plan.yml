---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

- name: Find the desktops that are on
  ansible.builtin.import_playbook: parts/power.yml

- name: Check the hosts
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [always]
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: The host is one that we support
      mountwright.storage.preflight:
        staged: "{{ planned.staged }}"
        survey_for: "{{ planned if survey_clients | default(false) and not planned.staged else omit }}"
      register: preflight_machine
      timeout: 300
