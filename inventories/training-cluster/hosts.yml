---
# Four compute nodes on BeeGFS, with one metadata host and two storage hosts. Replace the .example names with your own.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"
    ansible_user: labadmin

beegfs_mgmt:
  hosts:
    meta-1:

beegfs_meta:
  hosts:
    meta-1:

beegfs_storage:
  hosts:
    store-[2:3]:

clients:
  hosts:
    gpu-[11:14]:
