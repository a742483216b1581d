#!/usr/bin/env bash
# usage: boot.sh EMPTY-FOLDER RELEASE-FOLDER, as process 1 of new namespaces.
# Boots systemd on a throw-away copy of this machine's files, with the release in /mnt.
set -euo pipefail
[[ $$ = 1 ]] || { echo "$0 must run under unshare" >&2; exit 1; }

mount -t tmpfs none "$1"
cd "$1"
mkdir upper work root
mount -t overlay none -o lowerdir=/,upperdir=upper,workdir=work root
cd root

mount --bind -o ro "$2" mnt
mount -t proc none proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro none sys
mount -t cgroup2 none sys/fs/cgroup
mount -t tmpfs none tmp
# None of this machine's own units may run.
for dir in dev run {etc,lib}/systemd/system{,-generators}; do
  mkdir -p "$dir"
  mount -t tmpfs -o mode=755 none "$dir"
done
cp -a /dev/{null,zero,full,random,urandom,tty} dev
mkdir dev/pts dev/shm
mount -t devpts -o newinstance none dev/pts
ln -s pts/ptmx dev/ptmx
for target in sysinit basic multi-user network-online shutdown; do
  printf '[Unit]\nDefaultDependencies=no\n' >"lib/systemd/system/$target.target"
done
ip link set lo up

mkdir old
pivot_root . old
umount -l /old
mount --make-rshared /
rm -rf /{etc,var/lib,var/log,usr/lib,usr/local/bin}/hcd{,-*} # from the copy
exec env -i container=test setpriv --bounding-set=-sys_time,-sys_module,-sys_boot,-sys_rawio,-syslog \
  /lib/systemd/systemd --unit=multi-user.target --log-target=console
