---
- name: S3 tools find and trust the object store
  mountwright.storage.minio_client:
    store: "{{ minio_client_store }}"
    authority: "{{ minio_client_authority }}"
    profile: "{{ lookup('ansible.builtin.template', 'profile.sh.j2') if minio_client_store else '' }}"
    packages: "{{ __minio_client_packages }}"
  timeout: 3600
