---
__lustre_server_tools: [smartmontools]
# It brings a hot spare in.
__lustre_server_spare_names: [zfs-zed]
__lustre_server_system: "{{ lustre_server_cluster.file_system }}"
__lustre_server_manages: "{{ inventory_hostname == __lustre_server_system.mgs }}"
__lustre_server_targets: "{{ __lustre_server_system.targets | selectattr('host', 'eq', inventory_hostname) }}"
__lustre_server_services: >-
  {{ query('mountwright.storage.with_files', __lustre_server_targets, name='target', templates={'unit': 'target.service.j2'}) }}
