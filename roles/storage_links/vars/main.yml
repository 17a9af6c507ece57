---
__storage_links_packages: [iproute2, iputils-ping]
__storage_links_managing_packages: [netplan.io]
