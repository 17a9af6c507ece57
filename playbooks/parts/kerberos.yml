---
# Either tag runs both, since logins end if SSSD and the keytab disagree.
- name: Kerberos and the directory
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Hosts with neither are left out
      ansible.builtin.meta: end_host
      tags: [always]
      when:
        - planned.kerberos is none and not preflight_machine.has_kerberos
        - planned.directory is none and not preflight_machine.has_directory

    - name: Hosts are in the realm, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.kerberos
        apply:
          tags: [kerberos, people]
      tags: [kerberos, people]
      vars:
        kerberos_host: "{{ planned.kerberos or {} }}"
        kerberos_password: "{{ lab_kerberos_password | default('') }}"
        kerberos_staged: "{{ planned.staged }}"
      when:
        - planned.kerberos is not none or preflight_machine.has_kerberos
        - planned.retired or not only_retired | default(false)

    - name: Hosts ask the directory, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.directory
        apply:
          tags: [kerberos, people]
      tags: [kerberos, people]
      vars:
        directory_settings: "{{ planned.directory or {} }}"
        directory_host: "{{ planned.accounts or {} }}"
        directory_people: "{{ mountwright_members.people | default([]) }}"
        directory_groups: "{{ mountwright_members.groups | default({}) }}"
        directory_password: "{{ lab_directory_password | default('') }}"
        directory_kerberos: "{{ mountwright_lab.plan.kerberos }}"
        directory_staged: "{{ planned.staged }}"
      when:
        - planned.directory is not none or preflight_machine.has_directory
        - planned.retired or not only_retired | default(false)
