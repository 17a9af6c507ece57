---
__nfs_server_packages: [iproute2, kmod, nfs-kernel-server]
__nfs_server_rdma_packages: [rdma-core]
__nfs_server_threads: "{{ nfs_server_threads or preflight_machine.nfsd_threads }}"
