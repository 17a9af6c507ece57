---
__share_folders_packages: [xfsprogs]
