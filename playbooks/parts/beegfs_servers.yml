---
# On all hosts: Ansible ends a run when every host of a play fails, and the rest of the lab does not need BeeGFS.
- name: BeeGFS servers
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'beegfs_mgmt' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  pre_tasks:
    - name: Other hosts are left out
      ansible.builtin.meta: end_host
      tags: [always]
      when: inventory_hostname not in mountwright_lab.plan.beegfs.servers | default([])
  roles:
    - role: mountwright.storage.beegfs_server
      tags: [beegfs]
      vars:
        beegfs_server_cluster: "{{ mountwright_lab.plan.beegfs }}"
        beegfs_server_device: "{{ planned.beegfs.device }}"
        beegfs_server_staged: "{{ planned.staged }}"
