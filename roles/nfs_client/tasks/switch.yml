---
# For playbooks/move_share.yml.
- name: Paused mounts lead to the share's new server
  mountwright.storage.move_share:
    step: switch
    new_mounts: >-
      {{ query('mountwright.storage.with_files', __nfs_client_mounts, name='mount', templates=__nfs_client_templates) }}
  timeout: 900
