---
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml
  vars:
    mountwright_job: usage

- name: Usage
  hosts: >-
    {{ (groups.nfs_servers | default([]) + groups.ceph_servers | default([]) + groups.lustre_mgs | default([]))
       | default('!all', true) }}
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    cephfs_keepers: >-
      {{ mountwright_lab.plan.ceph.monitors | select('in', ansible_play_hosts) | list
         if mountwright_lab.plan.ceph.folders | default([]) else [] }}
  tasks:
    - name: Measure volumes, shares and people's folders
      mountwright.storage.usage:
        shares: "{{ mountwright_lab.plan.hosts[inventory_hostname].folders }}"
        plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        beegfs: "{{ mountwright_lab.plan.beegfs }}"
      when: "'nfs_servers' in group_names"
      register: mountwright_usage
      timeout: 3600

    - name: Ceph's monitors answer
      ansible.builtin.ping:
      when: inventory_hostname in cephfs_keepers

    - name: Measure CephFS's shares and people's folders
      mountwright.storage.ceph_usage:
        shares: "{{ mountwright_lab.plan.ceph.folders }}"
      when: "[inventory_hostname] == cephfs_keepers[:1]"
      register: mountwright_ceph_usage
      timeout: 3600

    - name: Measure Lustre's shares and people's folders
      mountwright.storage.lustre_usage:
        shares: "{{ mountwright_lab.plan.lustre.file_system.folders }}"
      when: "'lustre_mgs' in group_names"
      register: mountwright_lustre_usage
      timeout: 3600

    - name: Show what was measured
      ansible.builtin.debug:
        msg: >-
          {{ mountwright_usage.measured | default([]) + mountwright_usage.usage | default([])
             + mountwright_ceph_usage.usage | default([]) + mountwright_lustre_usage.usage | default([]) }}
