---
# ansible-playbook -i lab playbooks/old_copies.yml -e '{"lab_move": {"share": "work", "remove": "work-20270302T091405Z"}}'
- name: Check and plan
  ansible.builtin.import_playbook: plan.yml

- name: List the copies that moves left behind, or remove one
  ansible.builtin.import_playbook: parts/old_copies.yml
