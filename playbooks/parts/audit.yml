---
# On all hosts, since one that has left the servers' groups may still have a recorder.
- name: Audit
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tags: [audit, shares, minio]
  vars:
    planned: "{{ mountwright_lab.plan.hosts[inventory_hostname] }}"
  tasks:
    - name: Hosts without an audit are left out
      ansible.builtin.meta: end_host
      when: planned.audit is none and not preflight_machine.is_audited

    - name: Servers record accesses, or no longer
      ansible.builtin.include_role:
        name: mountwright.storage.audit
      vars:
        audit_shares: "{{ planned.audit.shares | default([]) }}"
        audit_minio: "{{ planned.audit.minio | default({}, true) }}"
        audit_desktops: "{{ planned.audit.desktops | default({}) }}"
        audit_log_bytes: "{{ planned.audit.log_bytes | default(0, true) }}"
        audit_history_days: "{{ planned.audit.history_days | default(0) }}"
        audit_staged: "{{ planned.staged }}"
