---
- name: The host is one that we support
  mountwright.storage.preflight:
    staged: "{{ preflight_staged }}"
  register: preflight_machine
  timeout: 300
