---
beegfs_client_folder: "{{ inventory_dir }}"
beegfs_client_people: []
beegfs_client_staged: false
