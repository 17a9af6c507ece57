---
- name: Run the part
  ansible.builtin.include_tasks: "{{ bench_part }}.yml"
