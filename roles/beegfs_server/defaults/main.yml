---
beegfs_server_folder: "{{ inventory_dir }}"
beegfs_server_staged: false
beegfs_server_seconds: 300
