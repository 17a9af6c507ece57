---
- name: The share is measured
  mountwright.storage.move_share:
    step: measure
    route: "{{ route }}"
  when: inventory_hostname == route.source.host
  register: mountwright_sized
  timeout: 604800

- name: The new place has room
  mountwright.storage.move_share:
    step: prepare
    route: "{{ route }}"
    handed: "{{ hostvars[route.source.host].mountwright_sized.answers }}"
  when: inventory_hostname == route.target.host
  register: mountwright_prepared
  timeout: 604800

- name: Copy
  ansible.builtin.import_tasks: move_pass.yml
  when: not ansible_check_mode
