# Comes before prepare.sh. Under emulation this build would take an hour.
set -eu
dpkg --install /tmp/beegfs-client-dkms*.deb
rm /tmp/beegfs-client-dkms*.deb
dkms autoinstall --kernelver "$(ls /lib/modules)"
