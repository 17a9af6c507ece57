---
# cephadm runs each daemon with `podman --init`, which needs catatonit, and reaches hosts over SSH and sudo.
__ceph_server_tools: [podman, catatonit, lvm2, openssh-server, sudo]
