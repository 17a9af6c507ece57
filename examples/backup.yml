---
- name: Check and plan
  ansible.builtin.import_playbook: mountwright.storage.inventory

- name: Back up the shares
  hosts: nfs_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.backup
      vars:
        backup_host: "{{ mountwright_lab.plan.hosts[inventory_hostname].backup or {} }}"
        backup_password: "{{ lab_backup_password | default('') }}"
        backup_key: "{{ lab_backup_key | default('') }}"
        # The last two are for a repository in the lab's own S3, or behind a private CA.
        backup_minio_keys: >-
          {{ mountwright_lab.plan | mountwright.storage.s3_secret_keys(lab_minio_secret_keys | default({}), lab_ceph_secret_keys | default({}))
             if backup_host.target.is_own_minio | default(false) else {} }}
        backup_authority: >-
          {{ lookup('mountwright.storage.s3_authority', mountwright_lab.plan, lookup('mountwright.storage.lab_folder'))
             if backup_host.target.is_own_minio | default(false)
             else backup_host.target.ca_file | default(none) | mountwright.storage.directory_authority }}
