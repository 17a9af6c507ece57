---
- name: Lustre is installed, with modules for the running kernel
  mountwright.storage.lustre_packages:
    source: "{{ lustre_client_cluster.packages }}"
    is_server: "{{ lustre_client_host.is_server }}"
    staged: "{{ lustre_client_staged }}"
  when: lustre_client_host | length > 0
  timeout: 21600
