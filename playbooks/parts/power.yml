---
- name: Find the desktops that are on
  hosts: all
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Desktops answer, or are left out  # noqa: run-once[task]
      mountwright.storage.find_switched_off:
      run_once: true
      register: mountwright_power

    # One process for all, where group_by would start one for each host.
    - name: Keep the hosts that are on
      ansible.builtin.add_host:
        name: "{{ item }}"
        groups: mountwright_on
      loop: "{{ mountwright_power['on'] }}"
      changed_when: false
