---
# On all hosts: Ansible ends a run when every host of a play fails, and the rest of the lab does not need CephFS.
- name: CephFS
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'ceph_servers' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
    owned_folders: >-
      {{ mountwright_lab.plan.ceph.folders | mountwright.storage.numbered_owners(mountwright_members)
                                           | mountwright.storage.with_administrator(hostvars) }}
  vars_files:
    - vars/people.yml
  pre_tasks:
    - name: Other hosts are left out
      ansible.builtin.meta: end_host
      tags: [always]
      when: inventory_hostname not in mountwright_lab.plan.ceph.servers | default([])
  roles:
    - role: mountwright.storage.ceph_shares
      tags: [ceph, shares, people]
      vars:
        ceph_shares_cluster: "{{ mountwright_lab.plan.ceph | combine({'folders': owned_folders}) }}"
        ceph_shares_people: "{{ everyone }}"
