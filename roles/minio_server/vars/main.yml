---
__minio_server_packages: [ca-certificates]
__minio_server_time_packages: [systemd-timesyncd]
__minio_server_is_active: "{{ inventory_hostname in minio_server_cluster.servers }}"
__minio_server_files:
  config: "{{ lookup('ansible.builtin.template', 'config.yaml.j2') }}"
  environment: "{{ lookup('ansible.builtin.template', 'environment.j2') }}"
  unit: "{{ lookup('ansible.builtin.template', 'minio.service.j2') }}"
