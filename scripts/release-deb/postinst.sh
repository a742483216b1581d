#!/bin/sh
set -e
[ "$1" = configure ] || exit 0

getent passwd hcd >/dev/null || useradd --system --user-group --home-dir /nonexistent --shell /usr/sbin/nologin hcd
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart hcd.service || true
  for unit in /etc/systemd/system/hcd-*.service; do
    if grep -qs '^ExecStart=/usr/bin/hcd ' "$unit"; then systemctl try-restart "${unit##*/}" || true; fi
  done
fi
# It is not started here: a host that is to join a fleet must not found one first.
[ -n "$2" ] || echo "To start hcd, now and at each boot: sudo hcd service install"
