---
# Needs its volume mounted with project quotas, as the role `volumes` does.
- name: Make a group's folder, with a quota
  hosts: nfs_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.share_folders
      vars:
        share_folders_volumes: [/srv/pool]
        share_folders_list:
          - share: models
            path: /srv/pool/models
            volume: /srv/pool
            group: "30001"
            default_mode: "2775"
            quota_bytes: "{{ '64 MB' | human_to_bytes }}"
