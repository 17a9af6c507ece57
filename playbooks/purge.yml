---
# ansible-playbook -i lab playbooks/purge.yml -e '{"lab_purge": {"users": ["omar"]}}'; see docs/leavers.md.
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml
  vars:
    mountwright_job: purge

- name: Purge
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  any_errors_fatal: true
  vars:
    purge_order: "{{ mountwright_lab.purge }}"
    purge_absent: "{{ purge_order.keepers | difference(ansible_play_hosts) }}"
  tasks:
    - name: The hosts of people's folders answer  # noqa: run-once[task]
      ansible.builtin.assert:
        that: purge_absent | length == 0
        fail_msg: "Nothing was removed, since this run does not reach {{ purge_absent | join(', ') }}."
        quiet: true
      run_once: true

    - name: No host objects
      mountwright.storage.purge:
        request: "{{ purge_order.request }}"
        shares: "{{ purge_order.shares[inventory_hostname] }}"
        only_judge: true
      when: inventory_hostname in purge_order.shares and not ansible_check_mode
      timeout: 86400

    - name: Folders and accounts are removed
      mountwright.storage.purge:
        request: "{{ purge_order.request }}"
        shares: "{{ purge_order.shares[inventory_hostname] }}"
      when: inventory_hostname in purge_order.shares
      timeout: 604800
