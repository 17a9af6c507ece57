---
- name: Logins find the model library
  mountwright.storage.owned_files:
    role: model_library
    files:
      /etc/profile.d/mountwright-models.sh: "{{ lookup('mountwright.storage.template', 'models.sh.j2') if model_library_path else '' }}"
      /etc/profile.d/mountwright-caches.sh: "{{ lookup('mountwright.storage.template', 'caches.sh.j2') if model_library_local_caches else '' }}"
      /etc/mountwright/link_models.py: "{{ lookup('ansible.builtin.file', 'link_models.py', rstrip=false) if model_library_path else '' }}"
  timeout: 300
