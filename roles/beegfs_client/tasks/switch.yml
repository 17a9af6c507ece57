---
# For playbooks/move_share.yml.
- name: Paused mounts lead to BeeGFS
  mountwright.storage.move_share:
    step: switch
    new_mounts: >-
      {{ query('mountwright.storage.with_files', beegfs_client_shares,
               name='mount', templates={'mount': 'share.mount.j2', 'automount': 'share.automount.j2'}) }}
  timeout: 900
