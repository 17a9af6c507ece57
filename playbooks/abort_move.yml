---
# After a move was interrupted: ansible-playbook -i lab playbooks/abort_move.yml -e '{"lab_move": {"share": "work"}}'
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml

- name: End what a move has left running
  hosts: "{{ groups | default({}) | mountwright.storage.running }}"
  gather_facts: false
  become: true
  become_method: "{{ lookup('mountwright.storage.become_method') }}"
  tasks:
    - name: Stop the copy and close its access
      ansible.builtin.import_tasks: parts/tasks/move_close.yml
