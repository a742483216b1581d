#!/usr/bin/env bash
# Builds the game's extension into OUTDIR: hcd.dll (32-bit Windows) and hcd.so (this Linux).
# Needs gcc and gcc-mingw-w64-i686; CC and MINGW_CC name other compilers.
set -euo pipefail

if [[ $# -ne 1 ]]; then
  echo "usage: $0 OUTDIR" >&2
  exit 2
fi
out=$1
src=$(dirname "${BASH_SOURCE[0]}")/../bridge/extension
cc=${CC:-gcc}
mingw=${MINGW_CC:-i686-w64-mingw32-gcc}

for compiler in "$cc" "$mingw"; do
  if ! command -v "$compiler" >/dev/null; then
    echo "$0: $compiler not found; on Debian: apt-get install gcc gcc-mingw-w64-i686" >&2
    exit 1
  fi
done

flags=(-std=gnu11 -O2 -Wall -Wextra -Wshadow -Werror -shared -s)
mkdir -p "$out"

# A fixed base and no time stamp make the same source give the same bytes. The loader still moves it.
"$mingw" "${flags[@]}" -static-libgcc -o "$out/hcd.dll" "$src/hcd.c" "$src/hcd.def" -lws2_32 \
  -Wl,--no-insert-timestamp,--disable-auto-image-base,--dynamicbase,--nxcompat
"$cc" "${flags[@]}" -fPIC -fvisibility=hidden -o "$out/hcd.so" "$src/hcd.c" -ldl -pthread
