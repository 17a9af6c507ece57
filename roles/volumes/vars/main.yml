---
__volumes_packages: [mdadm, udev, util-linux, xfsprogs]
