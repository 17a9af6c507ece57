---
__storage_links_packages: [iproute2, iputils-ping, netplan.io]
