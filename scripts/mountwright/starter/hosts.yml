---
# The hosts of your lab. Nothing under .example is ever contacted, so replace those names first.
all:
  vars:
    ansible_host: "{{ inventory_hostname }}.lab.example"  # how Ansible reaches a host; never its storage link
    # ansible_user: admin   # a user with sudo; add --ask-become-pass if sudo asks for a password
    ansible_pipelining: true
    ansible_python_interpreter: /usr/bin/python3
  children:
    nfs_servers:
      hosts:
        store:  # its disks and link are in host_vars/store.yml
    clients:
      hosts:
        spark-[01:04]:
      vars:
        # The address follows from the number in the name: spark-01 gets .11, spark-02 gets .12.
        lab_links:
          - {interface: enp1s0f0np0, network: storage}  # on a GB10, the QSFP port nearer the RJ45
    # To have a SONiC switch set up too, give each link its `port`, such as "core:1/1", and add:
    # switches:
    #   hosts:
    #     core:
    #       ansible_user: admin  # put its ansible_password in a vault
    #       lab_switch: {os: enterprise, model: Z9864F-ON, breakouts: {1: 8x100G, 2: 2x400G}}
