---
# List everyone: an account of this role's that is left out is locked.
- name: Give Alice the same account everywhere
  hosts: nfs_servers:clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.people
      vars:
        people_list:
          - {user: alice, uid: 20001, name: "", groups: [vision], state: active, quota_bytes: null, ssh_keys: []}
        people_groups: {vision: 30001}
        people_host:
          admits: true
          logins: "{{ 'clients' in group_names }}"
          home: null
          links: {}
          folders: []
