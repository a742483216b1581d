#!/bin/sh
set -e

[ ! -d /run/systemd/system ] || systemctl daemon-reload
[ "$1" = purge ] || exit 0

# An instance is known by its configuration. One that still has a unit is run by another copy of hcd.
for config in /etc/hcd/hcd.yaml /etc/hcd-*/hcd.yaml; do
  name=$(basename "${config%/*}")
  if { [ "$name" = hcd ] || [ -f "$config" ]; } && [ ! -e "/etc/systemd/system/$name.service" ]; then
    rm -rf "/etc/${name:?}" "/var/lib/${name:?}" "/var/log/${name:?}"
  fi
done
