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
cat >trace <<'END'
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
END
cat >as-user <<'END'
. ./trace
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
chown -R "$(id -u)" "$work"

# The arm64 tarball traces on LLVM's runtime under QEMU. It goes first on the PATH there.
arm64() { "$root/scripts/runtime" arm64-22 "$@"; }
arm64 install
mkdir -p arm64/unpacked
tar -C arm64/unpacked -xf "$(ls -t "$root"/dist/omptel-*-linux-aarch64.tar.gz | head -n 1)"
arm64 cc -g -O2 "$root/examples/heat.c" -o arm64/heat
# shellcheck disable=SC2016
(cd arm64 && arm64 run bash -c '. ../trace && PATH=$(echo "$PWD"/unpacked/*/bin):$PATH trace')

# LLVM's runtime is not built for glibc 2.17, so the scripted one plays there.
mkdir include
cp "$(clang-22 -print-file-name=include/omp-tools.h)" include
# scripted MACHINE TREE LOADER
scripted() {
  local tools=$cache/glibc-2.17-$1 sources=("$root"/test/lit/{Inputs/scripted.c,scripted/llvm.c})
  local libraries=$tools/$1-conda-linux-gnu/sysroot/lib64
  "$tools/bin/$1-conda-linux-gnu-gcc" -w -pthread -Iinclude -I"$root/test/lit/Inputs" "${sources[@]}" -ldl -o scripted
  rm -rf played
  OMP_TOOL_LIBRARIES=$2/lib/libomptel.so OMPTEL_OUTPUT=played \
    arm64 run "$libraries/$3" --library-path "$libraries" ./scripted host_is_minus_one
  "$root/dist/bin/omptel" dump played | grep -F 'copy from device [device=1 bytes=64'
  "$root/dist/bin/omptel" dump --events played | grep -F by=go >/dev/null
}
scripted x86_64 "$work"/unpacked/* ld-linux-x86-64.so.2
scripted aarch64 "$work"/arm64/unpacked/* ld-linux-aarch64.so.1
echo "install: 5 passed, 0 failed"
