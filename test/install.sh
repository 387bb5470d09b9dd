#!/usr/bin/env bash
# Installs omptel from the tarball, the conda package and a clone, outside the checkout and not as root, and uses
# each on a real program. The last two are of the last commit.
. "$(dirname "$0")/../scripts/common.sh"
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
cd "$work"

cp "$(ls -t "$root"/dist/omptel-*-linux-x86_64.tar.gz | head -n 1)" package.tar.gz
git clone -q --bare "$root" repository
"$root/scripts/offload-cc" -g -O2 "$root/examples/heat.c" -o heat
mkdir project
cp "$root/examples/heat.c" project
echo "clang-22 -g -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu heat.c -o heat" >project/build.sh

CONDA_OMPTEL_GIT=file://$PWD/repository "$(conda_env rattler-build rattler-build)/bin/rattler-build" build \
  --recipe "$root/build/conda" --channel conda-forge --output-dir channel --package-format conda:1 >conda.log 2>&1 ||
  { cat conda.log; fail "the conda package was not built"; }
"$(conda_tool)" create -q -y --copy -p "$PWD/conda" --override-channels -c "file://$PWD/channel" -c conda-forge omptel
rm -rf channel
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
# 10 steps copy two arrays of 2 KiB each way. After the fix, both go once and one comes back.
fix() {
  rm -rf fixed && cp -r project fixed
  (
    cd fixed
    omptel fix --build 'sh build.sh' -o offload.patch -- ./heat 16 10
    git apply offload.patch && sh build.sh
    omptel run -q -- ./heat 16 10
    omptel compare ../omptel-traces omptel-traces -f json | grep -F '"bytes_change": -75776'
  )
}

(PATH=$PWD/conda/bin:$PATH; trace; fix)
test -e conda/lib/omptel/libxxhash.so.0

mkdir unpacked && tar -C unpacked -xf package.tar.gz
(
  eval "$(MODULEPATH=$(echo "$PWD"/unpacked/*/share/modulefiles) modulecmd bash load omptel)"
  trace
  fix
  . "$OMPTEL_ROOT/share/bash-completion/completions/omptel" && complete -p omptel
  grep -F '= github.com/ebitengine/purego@' "$OMPTEL_ROOT/share/doc/omptel/THIRD-PARTY-NOTICES"
  grep -F '= Valgrind ' "$OMPTEL_ROOT/share/doc/omptel/THIRD-PARTY-NOTICES"
)

git clone -q "file://$PWD/repository" clone
make -s -C clone install PREFIX="$PWD/prefix"
mv prefix "moved here"

# The action builds omptel where the runner has none.
mkdir runner
RUNNER_TEMP=$PWD/runner GITHUB_PATH=runner/path GITHUB_OUTPUT=runner/output GITHUB_STEP_SUMMARY=runner/summary \
  INPUT_MISTAKES='./heat 16 2' clone/scripts/action
grep -F 'found no mistake' runner/summary

# A build without Valgrind names it.
make -s -C clone install PREFIX="$PWD/plain" VALGRIND=none
rm -rf clone
for command in 'run --accesses' 'fix --root project --build true'; do
  plain/bin/omptel $command -- ./heat 2>refusal && exit 1
  grep -i valgrind refusal
done

PATH="$PWD/moved here/bin:$PATH"
trace
fix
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
echo "install: 8 passed, 0 failed"
