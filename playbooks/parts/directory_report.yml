---
# The end of site.yml and verify.yml, since all else can be done without the directory.
- name: Report a directory that failed
  hosts: "{{ groups | default({}) | mountwright.storage.running('nfs_servers', 'clients') }}"
  gather_facts: false
  tags: [people, shares, verify]
  tasks:
    - name: Nothing is to be reported
      ansible.builtin.meta: end_host
      when: mountwright_members.problem | default('') | length == 0

    - name: The directory gave a whole answer
      ansible.builtin.fail:
        msg: "{{ mountwright_members.problem }} Nothing was removed, and newcomers have no folder yet."
