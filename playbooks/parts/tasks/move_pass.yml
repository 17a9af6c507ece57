---
- name: The old server lists its files, and lets the new one read them
  mountwright.storage.move_share:
    step: offer
    route: "{{ route }}"
    handed: "{{ hostvars[route.target.host].mountwright_prepared.answers }}"
  when: inventory_hostname == route.source.host
  register: mountwright_offered
  timeout: 604800

- name: The share is copied and compared while people work
  mountwright.storage.move_share:
    step: copy
    route: "{{ route }}"
    handed: "{{ hostvars[route.source.host].mountwright_offered.answers }}"
  when: inventory_hostname == route.target.host
  timeout: 2592000
