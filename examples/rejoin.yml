---
# Run it with --limit HOST. A new host key is asked for, or given with -e lab_host_key=FINGERPRINT.
- name: Trust, log in to and name a reinstalled desktop
  hosts: clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.rejoin
      vars:
        rejoin_others: {store-1: [192.0.2.11]}
