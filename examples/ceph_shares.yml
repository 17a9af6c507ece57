---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Keep CephFS's shares
  hosts: ceph_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.ceph_shares
      vars:
        ceph_shares_cluster: >-
          {{ mountwright_lab.plan.ceph | combine({'folders': mountwright_lab.plan.ceph.folders | mountwright.storage.with_administrator(hostvars)}) }}
        ceph_shares_people: "{{ mountwright_lab.plan.people }}"
