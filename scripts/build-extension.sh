#!/usr/bin/env bash
# Builds the game's extension into OUTDIR: hcd.dll for Arma 2 OA, and hcd_x64.dll and hcd_x64.so for Arma 3.
# Needs gcc, gcc-mingw-w64-i686 and gcc-mingw-w64-x86-64; CC, MINGW_CC and MINGW64_CC name other compilers.
set -euo pipefail

if [[ $# -ne 1 ]]; then
  echo "usage: $0 OUTDIR" >&2
  exit 2
fi
out=$1
src=$(dirname "${BASH_SOURCE[0]}")/../bridge/extension
cc=${CC:-gcc}
mingw=${MINGW_CC:-i686-w64-mingw32-gcc}
mingw64=${MINGW64_CC:-x86_64-w64-mingw32-gcc}

for compiler in "$cc" "$mingw" "$mingw64"; do
  if ! command -v "$compiler" >/dev/null; then
    echo "$0: $compiler not found; on Debian: apt-get install gcc gcc-mingw-w64-i686 gcc-mingw-w64-x86-64" >&2
    exit 1
  fi
done

flags=(-std=gnu11 -O2 -Wall -Wextra -Wshadow -Werror -shared -s)
mkdir -p "$out"

# A fixed base and no time stamp make the same source give the same bytes. The loader still moves it.
windows=(-static-libgcc -lws2_32 "-Wl,--no-insert-timestamp,--disable-auto-image-base,--dynamicbase,--nxcompat")
"$mingw" "${flags[@]}" -o "$out/hcd.dll" "$src/hcd.c" "$src/hcd.def" "${windows[@]}"
"$mingw64" "${flags[@]}" -o "$out/hcd_x64.dll" "$src/hcd.c" "${windows[@]}"

# glibc 2.34 moved these functions into libc under a new version, which older servers lack.
# Linked to empty stand-ins, the library asks for them where every glibc has them, in any version.
stand_ins=$(mktemp -d)
trap 'rm -r "$stand_ins"' EXIT
stand_in() {
  printf 'void %s(void) {}\n' "${@:2}" | "$cc" -x c - -shared -fPIC -nostdlib -Wl,-soname,"$1" -o "$stand_ins/$1"
}
stand_in libpthread.so.0 pthread_create pthread_detach pthread_sigmask pthread_mutex_lock pthread_mutex_unlock
stand_in libdl.so.2 dlopen dladdr
"$cc" "${flags[@]}" -fPIC -fvisibility=hidden -o "$out/hcd_x64.so" "$src/hcd.c" "$stand_ins"/*
