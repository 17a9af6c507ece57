---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: status

- name: Find the desktops that are on
  ansible.builtin.import_playbook: parts/power.yml

- name: Status
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: Look at the host
      mountwright.storage.status:
        plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        clusters: "{{ mountwright_lab.plan | mountwright.storage.clusters_for_hosts }}"
      register: mountwright_status
      timeout: 300

    - name: Show what was seen
      ansible.builtin.debug:
        msg: "{{ mountwright_status.status }}"
      tags: [show]
