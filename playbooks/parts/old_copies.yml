---
- name: Old copies
  hosts: "{{ groups | default({}) | mountwright.storage.running('nfs_servers') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: Old copies stay, unless one is named
      mountwright.storage.old_copies:
        share: "{{ lab_move.share }}"
        volumes: "{{ mountwright_lab.plan.hosts[inventory_hostname].volumes.values() | map(attribute='mount') | union(['/']) }}"
        remove: "{{ lab_move.remove | default('') }}"
      timeout: 604800
