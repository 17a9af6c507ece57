---
__ceph_client_tools: [ceph-common, kmod]
