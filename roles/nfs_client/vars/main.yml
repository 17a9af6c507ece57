---
__nfs_client_packages: [iproute2, iputils-ping, kmod, nfs-common, udev]
__nfs_client_rdma_packages: [rdma-core]
__nfs_client_uses_rdma: "{{ __nfs_client_mounts | mountwright.storage.uses_rdma }}"
__nfs_client_mounts: "{{ [{'fallback_options': none}] | product(nfs_client_mounts) | map('combine') }}"
__nfs_client_templates:
  mount: share.mount.j2
  fallback: share-fallback.mount.j2
  automount: share.automount.j2
  read_ahead: read-ahead.service.j2
