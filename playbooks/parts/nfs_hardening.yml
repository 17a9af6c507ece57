---
- name: Storage links and NFS hardening
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: NFS hardening
      ansible.builtin.import_role:
        name: mountwright.storage.nfs_hardening
        tasks_from: converge
      tags: [links, shares, mounts]
      # retire.yml undoes it, once the servers have let the desktop go.
      when: not planned.retired or planned.nfs_server is not none
      vars:
        nfs_hardening_part: "{{ planned.hardening.part }}"
        nfs_hardening_nics: "{{ planned.hardening.nics }}"
        nfs_hardening_routed_servers: "{{ planned.hardening.routed_servers }}"
        nfs_hardening_may_open: "{{ mountwright_lab.plan.hosts | mountwright.storage.may_open_rdma(hostvars) }}"
        nfs_hardening_keep_old_versions: "{{ planned.hardening.keep_old_versions }}"
        nfs_hardening_staged: "{{ planned.staged }}"
        mountwright_batch: true

    # Also for a host whose links have waited.
    - name: Storage links are up, and open only where needed
      mountwright.storage.batch:
      tags: [always]
      timeout: 9000
