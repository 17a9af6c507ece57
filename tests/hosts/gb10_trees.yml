---
# Files of GB10 desktops, by path. They are written from what owners and NVIDIA have published, not captured here.
any maker: &any
  sys/bus/pci/devices/000f:01:00.0/vendor: "0x10de\n"
  sys/bus/pci/devices/000f:01:00.0/device: "0x2e12\n"
  proc/sys/kernel/osrelease: "6.17.0-1008-nvidia\n"
  etc/nvidia/cx7-hotplug-enabled: ""
cabled: &cabled
  <<: *any
  sys/class/dmi/id/product_name: "Dell Pro Max with GB10 FCM1253\n"
  sys/class/net/enp1s0f0np0/speed: "100000\n"
  sys/class/net/enP2p1s0f0np0/speed: "100000\n"
  sys/class/net/enp1s0f1np1/speed: "-1\n"
  sys/class/net/enP2p1s0f1np1/speed: "-1\n"
uncabled:
  <<: *any
  sys/class/dmi/id/product_name: "GX10\n"
clustered on the second port:
  <<: *cabled
  etc/netplan/40-cx7.yaml: "network: {ethernets: {enp1s0f1np1: {addresses: [192.168.100.10/24]}}}"
clustered on the storage port:
  <<: *cabled
  etc/netplan/40-cx7.yaml: "network: {ethernets: {enp1s0f0np0: {addresses: [192.168.100.10/24]}}}"
clustered on the other netdev:
  <<: *cabled
  etc/netplan/99-nvidia-sync-cluster.yaml: "network: {ethernets: {enP2p1s0f0np0: {addresses: [192.168.101.10/24]}}}"
after NVIDIA Sync:
  <<: *cabled
  etc/netplan/70-mountwright.yaml.sync-disabled-1: ""
with OFED: &ofed
  <<: *cabled
  lib/modules/6.17.0-1008-nvidia/updates/dkms/ib_core.ko.zst: ""
with OFED and its NFS module:
  <<: *ofed
  lib/modules/6.17.0-1008-nvidia/updates/dkms/rpcrdma.ko.zst: ""
upgraded: &upgraded
  <<: *cabled
  proc/sys/kernel/osrelease: "7.0.0-1019-nvidia\n"
upgraded and cured:
  <<: *upgraded
  proc/cmdline: "ro quiet kho=off\n"
