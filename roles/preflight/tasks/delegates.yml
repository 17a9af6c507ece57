---
# Ansible reads a delegate's `ansible_host` with the `inventory_hostname` of the host that delegates. With an address
# such as "{{ inventory_hostname }}.lab.example.org", the task and its secrets would go to that host instead.
- name: Delegated tasks will reach the right host
  ansible.builtin.set_fact:
    ansible_host: "{{ hostvars[item].ansible_host }}"
  delegate_to: "{{ item }}"
  delegate_facts: true
  loop: "{{ preflight_delegates }}"
  when: hostvars[item].ansible_host is defined
