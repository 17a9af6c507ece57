---
__beegfs_server_rdma_packages: [ibverbs-providers, rdma-core]
__beegfs_server_nodes: "{{ beegfs_server_cluster.nodes | selectattr('host', 'eq', inventory_hostname) }}"
__beegfs_server_manages: "{{ inventory_hostname == beegfs_server_cluster.management.host }}"
__beegfs_server_sealed: "{{ lookup('mountwright.storage.beegfs_credentials', beegfs_server_cluster, beegfs_server_folder) }}"
