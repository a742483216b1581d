#!/bin/sh
set -e
[ "$1" = remove ] || exit 0

# Remove each service that runs this package's program.
for unit in /etc/systemd/system/hcd.service /etc/systemd/system/hcd-*.service /lib/systemd/system/hcd.service; do
  grep -qs '^ExecStart=/usr/bin/hcd ' "$unit" || continue
  name=${unit##*/}
  case $unit in /lib/*) [ ! -e "/etc/systemd/system/$name" ] || continue ;; esac
  [ ! -d /run/systemd/system ] || systemctl stop "$name"
  rm -f "/etc/systemd/system/multi-user.target.wants/$name" "/etc/systemd/system/$name"
done
