---
- name: Leavers
  hosts: "{{ groups | default({}) | mountwright.storage.running('nfs_servers', 'clients') }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  vars_files:
    - vars/people.yml
  tasks:
    - name: Leavers are shut out
      ansible.builtin.import_role:
        name: mountwright.storage.people
        tasks_from: converge
      tags: [people]
      when: planned.directory is none
      vars:
        people_part: leavers
