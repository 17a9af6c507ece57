---
- name: Let Hugging Face libraries load from a share
  hosts: clients
  gather_facts: false
  become: true
  roles:
    - role: mountwright.storage.model_library
      vars:
        model_library_path: /shared/models
