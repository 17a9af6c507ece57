# Runs inside a new image: an administrator with sudo, and no identity of its own.
set -eu
useradd --create-home --shell /bin/bash --password '*' labadmin
echo 'labadmin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/labadmin
rm -f /etc/ssh/ssh_host_* /usr/sbin/policy-rc.d /etc/resolv.conf /.dockerenv
: >/etc/machine-id
echo 'HostKey /etc/ssh/ssh_host_ed25519_key' >/etc/ssh/sshd_config.d/twin.conf
systemctl mask apt-daily.timer apt-daily-upgrade.timer e2scrub_all.timer fstrim.timer getty.target
