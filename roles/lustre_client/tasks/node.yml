---
# For a server, which needs these two and mounts no share.
- name: Packages
  ansible.builtin.import_tasks: packages.yml

- name: LNet is up on the storage link
  mountwright.storage.lustre_network:
    host: "{{ lustre_client_host }}"
    subnet: "{{ lustre_client_cluster.subnet }}"
    files: "{{ __lustre_client_network }}"
    staged: "{{ lustre_client_staged }}"
  timeout: 1800
