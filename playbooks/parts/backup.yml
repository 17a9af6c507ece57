---
- name: Backup
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [backup]
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Hosts that back nothing up are left out
      ansible.builtin.meta: end_host
      when: planned.backup is none and not preflight_machine.has_backup

    - name: Shares are backed up, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.backup
      vars:
        backup_host: "{{ planned.backup or {} }}"
        backup_password: "{{ lab_backup_password | default('') }}"
        backup_key: "{{ lab_backup_key | default('') }}"
        backup_minio_keys: >-
          {{ mountwright_lab.plan | mountwright.storage.s3_secret_keys(lab_minio_secret_keys | default({}), lab_ceph_secret_keys | default({}))
             if backup_host.target.is_own_minio | default(false) else {} }}
        backup_authority: >-
          {{ lookup('mountwright.storage.s3_authority', mountwright_lab.plan, lookup('mountwright.storage.lab_folder'))
             if backup_host.target.is_own_minio | default(false)
             else backup_host.target.ca_file | default(none) | mountwright.storage.directory_authority }}
        backup_staged: "{{ planned.staged }}"
