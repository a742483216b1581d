#!/usr/bin/env bash
# Builds a release into OUTDIR: a zip for each Windows target, a tarball and a .deb for each
# Linux target, and SHA256SUMS. Needs Go, zip, dpkg-deb and what build-extension.sh needs.
set -euo pipefail
umask 022

if [[ $# -lt 1 || ! $1 =~ ^v?[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
  echo "usage: $0 VERSION [OUTDIR [OS/ARCH...]], such as: $0 1.2.0 dist windows/amd64" >&2
  exit 2
fi
for tool in go zip dpkg-deb; do
  command -v "$tool" >/dev/null || { echo "$0: $tool not found" >&2; exit 1; }
done
version=${1#v}
mkdir -p "${2:-dist}"
out=$(realpath "${2:-dist}")
targets=("${@:3}")
[[ ${#targets[@]} -gt 0 ]] || targets=(windows/amd64 windows/386 linux/amd64)

cd "$(dirname "${BASH_SOURCE[0]}")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The same commit gives the same bytes.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
# Tests set RELEASE_GOFLAGS empty, because -trimpath shares nothing with other builds' cache.
export SOURCE_DATE_EPOCH TZ=UTC CGO_ENABLED=0 GOFLAGS=${RELEASE_GOFLAGS--trimpath}

# licenses PROGRAM prints the licence of each module in it.
licenses() {
  local module dir
  echo "hcd is built with Go and these modules."
  { echo "Go $(go env GOROOT)"; go version -m "$1" | awk '$1 == "dep" { print $2 }' | xargs go list -m -f '{{.Path}} {{.Dir}}'; } |
    while read -r module dir; do
      printf '\n======== %s\n\n' "$module"
      find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -print0 | sort -z | xargs -0r cat
    done
}

# stage DIR OS ARCH PROGRAM fills the folder of one archive.
stage() {
  mkdir -p "$1/configs"
  GOOS=$2 GOARCH=$3 go build -buildvcs=false -ldflags "-s -w -X hcd/internal/version.release=$version" -o "$1/$4" ./cmd/hcd
  cp -r README.md CHANGELOG.md docs "$work"/extension/* "$1"
  cp configs/*.yaml "$1/configs"
  [[ $2 = windows ]] || cp configs/hcd.service "$1/configs"
  licenses "$1/$4" >"$1/THIRD-PARTY.txt"
  find "$1" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
}

# deb DIR ARCH FILE packs a staged folder.
deb() {
  local root=$1.deb arch=${2/386/i386}
  install -D "$1/hcd" "$root/usr/bin/hcd"
  install -Dm644 -t "$root/usr/lib/hcd" "$work"/extension/*
  install -Dm644 configs/hcd.service "$root/lib/systemd/system/hcd.service"
  mkdir -p "$root/usr/share/doc/hcd"
  cp -r "$1"/{README.md,CHANGELOG.md,THIRD-PARTY.txt,docs,configs} "$root/usr/share/doc/hcd"
  install -Dt "$root/DEBIAN" scripts/release-deb/{postinst,prerm,postrm}.sh
  for script in "$root"/DEBIAN/*.sh; do mv "$script" "${script%.sh}"; done
  sed "s/@VERSION@/${version/-/\~}/; s/@ARCH@/$arch/; s/@SIZE@/$(du -sk --apparent-size "$root" | cut -f1)/" \
    scripts/release-deb/control >"$root/DEBIAN/control"
  dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$3" >/dev/null
}

scripts/build-extension.sh "$work/extension"
mkdir "$work/out"
for target in "${targets[@]}"; do
  os=${target%/*} arch=${target#*/}
  name=hcd_${version}_${os}_$arch
  case $os in
  windows)
    stage "$work/$name" "$os" "$arch" hcd.exe
    (cd "$work" && find "$name" | sort | zip -qX "out/$name.zip" -@)
    ;;
  linux)
    stage "$work/$name" "$os" "$arch" hcd
    tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -cf - "$name" | gzip -n >"$work/out/$name.tar.gz"
    deb "$work/$name" "$arch" "$work/out/hcd_${version}_$arch.deb"
    ;;
  *)
    echo "$0: $target is not a windows/ or linux/ target" >&2
    exit 2
    ;;
  esac
done
(cd "$work/out" && sha256sum -- hcd_* >SHA256SUMS)
cp "$work"/out/* "$out"
cat "$out/SHA256SUMS"
