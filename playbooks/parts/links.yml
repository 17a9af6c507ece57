---
- name: Storage links
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Storage links
      ansible.builtin.import_role:
        name: mountwright.storage.storage_links
        tasks_from: converge
      tags: [links]
      vars:
        storage_links_list: "{{ planned.links }}"
        storage_links_staged: "{{ planned.staged }}"
        mountwright_batch: true

    - name: RoCE
      ansible.builtin.import_role:
        name: mountwright.storage.roce
        tasks_from: converge
      tags: [links]
      vars:
        roce_nics: "{{ planned.roce }}"
        roce_staged: "{{ planned.staged }}"
        __roce_is_set_up: "{{ preflight_machine.has_roce }}"
        mountwright_batch: true

    # A directory or a KDC may be reached over these links.
    - name: The batch waits for NFS hardening, if nothing comes between
      ansible.builtin.meta: end_host
      tags: [always]
      when:
        - hardening_follows | default(false)
        - not (mountwright_lab.plan.directory or mountwright_lab.plan.kerberos)
        - not (preflight_machine.has_directory or preflight_machine.has_kerberos)

    - name: Storage links are up
      mountwright.storage.batch:
      tags: [links]
      timeout: 8100
