---
# On all hosts: Ansible ends a run when every host of a play fails, and the rest of the lab does not need Lustre.
- name: Lustre servers
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'lustre_mgs' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  vars_files:
    - vars/people.yml
  pre_tasks:
    - name: Other hosts are left out
      ansible.builtin.meta: end_host
      tags: [always]
      when: inventory_hostname not in mountwright_lab.plan.lustre.file_system.servers | default([])
  roles:
    - role: mountwright.storage.lustre_server
      tags: [lustre]
      vars:
        lustre_server_cluster: "{{ mountwright_lab.plan.lustre }}"
        lustre_server_host: "{{ planned.lustre }}"
        lustre_server_people: "{{ everyone }}"
        lustre_server_staged: "{{ planned.staged }}"
