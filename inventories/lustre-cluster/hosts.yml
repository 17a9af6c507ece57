---
# Forty compute nodes on Lustre, with one metadata host and two object hosts. Replace the .example names with your own.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"
    ansible_user: labadmin

lustre_mgs:
  hosts:
    mds-1:

lustre_mds:
  hosts:
    mds-1:

lustre_oss:
  hosts:
    oss-[2:3]:

clients:
  hosts:
    gpu-[11:50]:
