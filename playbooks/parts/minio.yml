---
# On all hosts: Ansible ends a run when every host of a play fails, and the rest of the lab is yet to be verified.
- name: Object store
  hosts: "{{ groups | default({}) | mountwright.storage.running if 'minio_servers' in groups | default({}) else '!all' }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [minio]
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  roles:
    - role: mountwright.storage.minio_server
      when: "'minio_servers' in group_names"
      vars:
        # So that a failed drive does not keep a leaver's key alive.
        minio_server_quorum_only: true
        minio_server_cluster: "{{ mountwright_lab.plan.minio }}"
    - role: mountwright.storage.minio_contents
      when: inventory_hostname in mountwright_lab.plan.minio.servers
      vars:
        minio_contents_cluster: "{{ mountwright_lab.plan.minio }}"
        minio_contents_awaits_start: "{{ minio_server_decision.starts | default(false) }}"
    - role: mountwright.storage.minio_client
      when: "'clients' in group_names and inventory_hostname not in mountwright_lab.plan.ceph.s3.clients | default([])"
      vars:
        minio_client_store: "{{ planned.minio_client or {} }}"
        minio_client_authority: >-
          {{ lookup('mountwright.storage.minio_authority', mountwright_lab.plan.minio, lookup('mountwright.storage.lab_folder'))
             if planned.minio_client else '' }}
  tasks:
    - name: Wait for every server and drive
      ansible.builtin.import_role:
        name: mountwright.storage.minio_server
        tasks_from: health
      vars:
        minio_server_cluster: "{{ mountwright_lab.plan.minio }}"
        minio_server_quorum_only: false
