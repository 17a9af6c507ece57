# Continues prepare.sh in a virtual machine image.
# The roles have to enable their services themselves, as on a machine that never had them.
systemctl disable nfs-server.service NetworkManager.service NetworkManager-wait-online.service
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab

# The management link is netplan with DHCP, as on a stock Ubuntu server.
install -m 600 /dev/stdin /etc/netplan/50-management.yaml <<'END'
network:
  version: 2
  ethernets:
    mgmt0: {dhcp4: true, optional: true, link-local: []}
END

# Each boot runs the script that QEMU hands in, which stands for the machine's hardware and installer.
cat >/etc/systemd/system/twin-setup.service <<'END'
[Unit]
DefaultDependencies=no
After=systemd-remount-fs.service systemd-udev-trigger.service
Before=sysinit.target systemd-networkd.service

[Service]
Type=oneshot
RemainAfterExit=yes
StandardOutput=journal+console
ExecStart=/sbin/modprobe qemu_fw_cfg
ExecStart=/bin/sh /sys/firmware/qemu_fw_cfg/by_name/opt/mountwright/setup/raw

[Install]
WantedBy=sysinit.target
END
systemctl enable twin-setup.service
# With a machine ID in place systemd sees no first boot, which would enable every service again.
systemd-machine-id-setup

# A small initramfs boots much faster under emulation.
echo MODULES=list >/etc/initramfs-tools/conf.d/twin
printf '%s\n' virtio_pci virtio_blk virtio_net ext4 >>/etc/initramfs-tools/modules
update-initramfs -u -k all
