#!/usr/bin/env bash
# Installs omptel both ways, outside the checkout and not as root, and traces a
# real program with each. The clone is of the last commit.
. "$(dirname "$0")/../scripts/common.sh"
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"

cp "$(ls -t "$root"/dist/omptel-*-linux-x86_64.tar.gz | head -n 1)" package.tar.gz
git clone -q --bare "$root" repository
"$root/scripts/offload-cc" -g -O2 "$root/examples/heat.c" -o heat
cat >as-user <<'END'
set -euo pipefail
trace() {
  rm -rf omptel-traces observed
  omptel run -q --names --hash -- ./heat 16 10
  omptel report omptel-traces >report.txt
  grep -E 'step heat.c:10 +target +10 ' report.txt
  grep -F 'round_trip' report.txt
  grep -F '[0:n] at heat.c:10' report.txt >/dev/null
  omptel run -q --accesses -o observed -- ./heat 16 10
  omptel report observed --fail-on mistakes | grep -F 'found no mistake'
  test -s "$(dirname "$(command -v omptel)")/../lib/libomptel-flang.a"
  omptel export -f otlp-json omptel-traces | grep -F "\"version\":\"$(omptel --version | cut -d' ' -f2)\"" >/dev/null
}

mkdir unpacked && tar -C unpacked -xf package.tar.gz
(
  eval "$(MODULEPATH=$(echo "$PWD"/unpacked/*/share/modulefiles) modulecmd bash load omptel)"
  trace
  . "$OMPTEL_ROOT/share/bash-completion/completions/omptel" && complete -p omptel
  grep -F '= github.com/ebitengine/purego@' "$OMPTEL_ROOT/share/doc/omptel/THIRD-PARTY-NOTICES"
  grep -F '= Valgrind ' "$OMPTEL_ROOT/share/doc/omptel/THIRD-PARTY-NOTICES"
)

git clone -q "file://$PWD/repository" clone
make -s -C clone install PREFIX="$PWD/prefix"
rm -rf clone
mv prefix "moved here"
PATH="$PWD/moved here/bin:$PATH" trace
END
user=()
if [ "$(id -u)" = 0 ]; then
  chown -R nobody "$work"
  user=(setpriv --reuid=nobody --regid=nogroup --clear-groups env -u XDG_CACHE_HOME HOME="$work" GOPATH="$work/go"
    GOMODCACHE="$work/go/mod" GOCACHE="$work/go/cache")
fi
OMP_TARGET_OFFLOAD=mandatory "${user[@]}" bash as-user

# LLVM's runtime is not built for these two, so they play the scripted one.
mkdir include
cp "$(clang-22 -print-file-name=include/omp-tools.h)" include
scripted() {
  "$1" -w -pthread -Iinclude -I"$root/test/lit/Inputs" "$root"/test/lit/{Inputs/scripted.c,scripted/llvm.c} -ldl -o scripted
  local library=$2
  shift 2
  rm -rf played
  OMP_TOOL_LIBRARIES=$library OMPTEL_OUTPUT=played "$@" ./scripted host_is_minus_one
  "$root/dist/package/bin/omptel" dump played | grep -F 'copy from device [device=1 bytes=64'
  "$root/dist/package/bin/omptel" dump --events played | grep -F by=go >/dev/null
}
old=$cache/glibc-2.17
sysroot=$old/x86_64-conda-linux-gnu/sysroot
scripted "$old/bin/x86_64-conda-linux-gnu-gcc" "$(echo "$work"/unpacked/*/lib/libomptel.so)" \
  "$sysroot/lib64/ld-linux-x86-64.so.2" --library-path "$sysroot/lib64"
GOARCH=arm64 make -s -C "$root" DIST=dist/arm64 CC=aarch64-linux-gnu-gcc
scripted aarch64-linux-gnu-gcc "$root/dist/arm64/lib/libomptel.so" qemu-aarch64 -L /usr/aarch64-linux-gnu
qemu-aarch64 "$root/dist/arm64/bin/omptel" report played | grep -E '^kernels +1 '
echo "install: 4 passed, 0 failed"
