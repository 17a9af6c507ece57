---
# Four storage servers and four desktops on one network. Replace the .example names with your own.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"
    ansible_user: labadmin

minio_servers:
  hosts:
    lake-[1:4]:

clients:
  hosts:
    spark-[11:14]:
  vars:
    lab_links:
      - {interface: enp1s0f1np1, network: lake}
