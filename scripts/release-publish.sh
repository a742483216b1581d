#!/usr/bin/env bash
# usage: release-publish.sh TAG FILE...
# Publishes a release on GitHub. A tag with a suffix, such as v1.2.0-rc.1, is a pre-release.
set -euo pipefail

early=false
[[ $1 != *-* ]] || early=true
exec gh release create "$@" --generate-notes --prerelease=$early
