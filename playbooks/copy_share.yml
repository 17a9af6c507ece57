---
# The copy alone, with no pause: ansible-playbook -i lab playbooks/copy_share.yml -e '{"lab_move": {"share": "work"}}'
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml

- name: Find the share
  ansible.builtin.import_playbook: parts/move_route.yml

- name: Copy the share
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  any_errors_fatal: true
  vars:
    route: "{{ mountwright_move.route }}"
  tasks:
    - name: Copy, and leave no access behind
      when: mountwright_move.copies
      block:
        - name: Copy
          ansible.builtin.import_tasks: parts/tasks/move_copy.yml

        - name: Stop the copy and close its access
          ansible.builtin.import_tasks: parts/tasks/move_close.yml
          when: not ansible_check_mode
      rescue:
        - name: Give the share back
          ansible.builtin.import_tasks: parts/tasks/move_close.yml

        - name: End the run
          ansible.builtin.fail:
            msg: The share was not copied whole, and stays where it is.
