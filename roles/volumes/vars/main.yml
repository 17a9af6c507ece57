---
__volumes_packages: [e2fsprogs, mdadm, udev, util-linux, xfsprogs]
