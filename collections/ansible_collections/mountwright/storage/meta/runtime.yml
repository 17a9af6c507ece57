---
requires_ansible: ">=2.19.0"
# Generated from the list of modules by scripts/generate.py.
plugin_routing:
  modules:
    archive: {action_plugin: mountwright.storage.on_host}
    audit: {action_plugin: mountwright.storage.on_host}
    audit_search: {action_plugin: mountwright.storage.on_host}
    backup: {action_plugin: mountwright.storage.on_host}
    beegfs_folders: {action_plugin: mountwright.storage.on_host}
    beegfs_health: {action_plugin: mountwright.storage.on_host}
    beegfs_management: {action_plugin: mountwright.storage.on_host}
    beegfs_mount: {action_plugin: mountwright.storage.on_host}
    beegfs_nodes: {action_plugin: mountwright.storage.on_host}
    beegfs_shares: {action_plugin: mountwright.storage.on_host}
    beegfs_survey: {action_plugin: mountwright.storage.on_host}
    beegfs_upkeep: {action_plugin: mountwright.storage.on_host}
    bench: {action_plugin: mountwright.storage.on_host}
    community_switch: {action_plugin: mountwright.storage.on_host}
    directory: {action_plugin: mountwright.storage.on_host}
    directory_compare: {action_plugin: mountwright.storage.on_host}
    discover: {action_plugin: mountwright.storage.on_host}
    encryption: {action_plugin: mountwright.storage.on_host}
    enrol: {action_plugin: mountwright.storage.on_host}
    firewall: {action_plugin: mountwright.storage.on_host}
    folders: {action_plugin: mountwright.storage.on_host}
    kerberos: {action_plugin: mountwright.storage.on_host}
    keytab: {action_plugin: mountwright.storage.on_host}
    labdata: {action_plugin: mountwright.storage.on_host}
    links: {action_plugin: mountwright.storage.on_host}
    minio_client: {action_plugin: mountwright.storage.on_host}
    minio_health: {action_plugin: mountwright.storage.on_host}
    minio_service: {action_plugin: mountwright.storage.on_host}
    monitoring: {action_plugin: mountwright.storage.on_host}
    nfs_hardening: {action_plugin: mountwright.storage.on_host}
    nfs_mounts: {action_plugin: mountwright.storage.on_host}
    nfs_server: {action_plugin: mountwright.storage.on_host}
    notify: {action_plugin: mountwright.storage.on_host}
    owned_files: {action_plugin: mountwright.storage.on_host}
    packages: {action_plugin: mountwright.storage.on_host}
    people: {action_plugin: mountwright.storage.on_host}
    preflight: {action_plugin: mountwright.storage.on_host}
    replace_disk: {action_plugin: mountwright.storage.on_host}
    restore: {action_plugin: mountwright.storage.on_host}
    roce: {action_plugin: mountwright.storage.on_host}
    shares_in_use: {action_plugin: mountwright.storage.on_host}
    shares_survey: {action_plugin: mountwright.storage.on_host}
    snap_homes: {action_plugin: mountwright.storage.on_host}
    snapshots: {action_plugin: mountwright.storage.on_host}
    status: {action_plugin: mountwright.storage.on_host}
    stores_survey: {action_plugin: mountwright.storage.on_host}
    tang: {action_plugin: mountwright.storage.on_host}
    uninstall: {action_plugin: mountwright.storage.on_host}
    usage: {action_plugin: mountwright.storage.on_host}
    verify: {action_plugin: mountwright.storage.on_host}
    volume_mounts: {action_plugin: mountwright.storage.on_host}
    volumes: {action_plugin: mountwright.storage.on_host}
