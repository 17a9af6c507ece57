---
# One play: Ansible ends a run when all hosts of a play fail, and the switch may be what explains their faults.
# Hosts come first, since each tells the switch by LLDP who is on its cable.
- name: Verify
  hosts: mountwright_on
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  pre_tasks:
    - name: Hosts
      ansible.builtin.import_role:
        name: mountwright.storage.verify
        rolespec_validate: false
      when: "'switches' not in group_names"
      vars:
        verify_plan: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
        verify_people: "{{ mountwright_members.people | default(mountwright_lab.plan.people) }}"
        verify_groups: "{{ mountwright_lab.plan.groups }}"
        verify_clusters: "{{ mountwright_lab.plan | mountwright.storage.clusters_for_hosts }}"

    - name: Only MinIO and the switches have more to check
      ansible.builtin.meta: end_host
      when: inventory_hostname not in mountwright_lab.plan.minio.servers | default([]) and 'switches' not in group_names
  roles:
    - role: mountwright.storage.minio_contents
      when: inventory_hostname in mountwright_lab.plan.minio.servers
      vars:
        minio_contents_cluster: "{{ mountwright_lab.plan.minio }}"
        minio_contents_job: verify
    - role: mountwright.storage.sonic_switch
      when: "'switches' in group_names"
      vars:
        sonic_switch_plan: "{{ mountwright_lab.plan.switches[inventory_hostname] }}"
        sonic_switch_job: verify
