---
- name: No program has the share open
  mountwright.storage.move_share:
    step: await_idle
    route: "{{ route }}"
    mounts: "{{ mountwright_move.pauses[inventory_hostname] }}"
    new_mounts: "{{ mountwright_move.new_mounts[inventory_hostname] }}"
  when: inventory_hostname in mountwright_move.pauses
  timeout: 605400

- name: Catch up, so that the pause is short
  ansible.builtin.import_tasks: move_pass.yml

- name: Clients pause
  mountwright.storage.move_share:
    step: pause
    route: "{{ route }}"
    mounts: "{{ mountwright_move.pauses[inventory_hostname] }}"
  when: inventory_hostname in mountwright_move.pauses
  timeout: 900

- name: The old server takes no more writes
  mountwright.storage.move_share:
    step: fence
    route: "{{ route }}"
    handed: "{{ hostvars[route.target.host].mountwright_prepared.answers }}"
  when: inventory_hostname == route.source.host
  register: mountwright_fenced
  timeout: 604800

- name: The last changes are copied, and all is compared
  mountwright.storage.move_share:
    step: finish
    route: "{{ route }}"
    handed: "{{ hostvars[route.source.host].mountwright_fenced.answers }}"
  when: inventory_hostname == route.target.host
  timeout: 604800
