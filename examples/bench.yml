---
# `mountwright bench` installs its tools itself. This does it beforehand, as for a lab that will be offline by then.
- name: Equip the hosts for a bench
  hosts: clients:nfs_servers
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.bench
      vars:
        bench_part: equip
        bench_schedule: {name: ahead, path: /shared/models, clients: "{{ groups.clients }}"}
