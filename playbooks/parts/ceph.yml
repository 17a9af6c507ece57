---
# On all hosts: Ansible ends a run when every host of a play fails, and the rest of the lab is yet to be verified.
- name: Ceph
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'ceph_servers' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [ceph]
  pre_tasks:
    - name: Let go of the other hosts
      ansible.builtin.meta: end_host
      when: "'ceph_servers' not in group_names"
  roles:
    - role: mountwright.storage.ceph_server
      vars:
        ceph_server_cluster: "{{ mountwright_lab.plan.ceph }}"
    - role: mountwright.storage.ceph_rbd
      vars:
        ceph_rbd_cluster: "{{ mountwright_lab.plan.ceph }}"
