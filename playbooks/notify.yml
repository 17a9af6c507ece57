---
# Sends a test message to those in lab_monitoring.notify; see docs/monitoring.md.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: notify

- name: Send a test message
  hosts: all
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: The test message is accepted
      mountwright.storage.notify:
        planned: "{{ mountwright_lab.plan.hosts[inventory_hostname].monitoring.prometheus.notifications }}"
      when: inventory_hostname == mountwright_lab.plan.monitoring.server
      timeout: 600
