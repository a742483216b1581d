#!/bin/sh
set -e
[ "$1" = configure ] || exit 0

getent group hcd >/dev/null || groupadd --system hcd
getent passwd hcd >/dev/null || useradd --system --gid hcd --home-dir /nonexistent --shell /usr/sbin/nologin hcd
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart hcd.service || true
  for unit in /etc/systemd/system/hcd-*.service; do
    if grep -qs '^ExecStart=/usr/bin/hcd ' "$unit"; then systemctl try-restart "${unit##*/}" || true; fi
  done
fi
# It is not started here: a host that is to join a fleet must not found one first.
# After `apt remove` the settings are still there, and the services are not.
wanted() { [ -L "/etc/systemd/system/multi-user.target.wants/$1.service" ]; }
for config in /etc/hcd/hcd.yaml /etc/hcd-*/hcd.yaml; do
  name=$(basename "${config%/*}") flag=
  if [ "$name" != hcd ]; then
    [ -f "$config" ] || continue
    flag=" --instance ${name#hcd-}"
  fi
  wanted "$name" || echo "To start $name, now and at each boot: sudo hcd service install$flag"
  wanted "$name-supervisor" || echo "To have it keep its games running too, start them and run: sudo hcd setup$flag"
done
