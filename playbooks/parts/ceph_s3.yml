---
# On all hosts: Ansible ends a run when every host of a play fails, and the rest of the lab is yet to be verified.
- name: Ceph's object store
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'ceph_servers' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [ceph]
  vars:
    endpoint: "{{ mountwright_lab.plan.ceph.s3.clients[inventory_hostname] | default({}) }}"
    # With MinIO's group, the clients' settings are MinIO's to keep or to remove.
    keeps_settings: >-
      {{ endpoint != {} or (preflight_machine.stores.minio is not none and 'minio_servers' not in groups) }}
  pre_tasks:
    - name: Let go of the other hosts
      ansible.builtin.meta: end_host
      when: inventory_hostname not in mountwright_lab.plan.ceph.monitors | default([]) and not keeps_settings
  roles:
    - role: mountwright.storage.ceph_s3
      when: inventory_hostname in mountwright_lab.plan.ceph.monitors | default([])
      vars:
        ceph_s3_cluster: "{{ mountwright_lab.plan.ceph }}"
    - role: mountwright.storage.minio_client
      when: keeps_settings
      vars:
        minio_client_store: "{{ endpoint }}"
        minio_client_authority: >-
          {{ lookup('mountwright.storage.s3_authority', mountwright_lab.plan, lookup('mountwright.storage.lab_folder')) }}
