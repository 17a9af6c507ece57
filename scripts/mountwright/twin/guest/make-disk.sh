# Usage, under fakeroot: make-disk.sh ROOT.tar FOLDER. Leaves disk, kernel and initrd in FOLDER/image.
set -eu
cd "$2"
mkdir root image
tar --extract --numeric-owner --file "$1" --directory root
cp root/boot/vmlinuz-* image/kernel
cp root/boot/initrd.img-* image/initrd
mke2fs -q -t ext4 -d root image/disk 4G
rm -rf root
