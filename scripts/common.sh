# shellcheck shell=bash
# Sourced by the other scripts.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Downloads and slow builds are kept outside the checkout, for all clones.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/omptel

say() { echo "omptel: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Prints VALGRIND, or else the prefix of the valgrind on the PATH.
valgrind_prefix() {
  local program
  program=$(realpath -m "$(command -v valgrind || echo /usr/bin/valgrind)")
  echo "${VALGRIND-${program%/*/*}}"
}

has_valgrind() { test -e "$(valgrind_prefix)/include/valgrind/pub_tool_tooliface.h"; }

apt_get() {
  local sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 "$@" >/dev/null
}

# apt_install PACKAGE...: installs those of Debian's packages that are missing.
apt_install() {
  local package absent=()
  have dpkg-query || fail "missing, from Debian: $*"
  for package; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || absent+=("$package")
  done
  [ ${#absent[@]} -gt 0 ] || return 0
  say "installing with apt-get: ${absent[*]}"
  { apt_get update && apt_get install -y --no-install-recommends "${absent[@]}"; } || fail "cannot install ${absent[*]}"
}

# unpack_debian PACKAGE FOLDER: gets the files of a package that must not be installed, into a new folder.
unpack_debian() {
  say "unpacking $1 into $2"
  rm -rf "$2"
  mkdir -p "$2"
  (
    cd "$2"
    apt-get -qq download "$1" 2>/dev/null || { apt_get update && apt-get -qq download "$1"; }
    dpkg -x ./*.deb .
    rm ./*.deb
  )
}

# unpack_arm64 FOLDER APT-GET-WORDS...: unpacks the arm64 packages that those words download. The machine's own apt is
# left as it is.
unpack_arm64() {
  local folder=$1 state=$1/.apt apt package
  shift
  have apt-get || fail "missing: apt-get, for Debian's arm64 packages"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$state/lists"
    -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o Dir::Cache::Archives="$state/archives"
    -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$state"/{lists,archives}/partial "$folder/usr/lib"
  ln -sfn usr/lib "$folder/lib"
  touch "$state/status"
  (cd "$state/archives" && "${apt[@]}" update && "${apt[@]}" "$@") >&2
  for package in "$state"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
  done
  rm -r "$state"
}

conda_tool() { command -v micromamba || command -v mamba || command -v conda; }
conda_advice="put micromamba, mamba or conda on the PATH"
conda_advice+=" (micromamba is one file and needs no root; see docs/dev/contributing.md)"

# conda_env NAME PACKAGE...: prints the folder of a conda-forge environment, making it if need be.
conda_env() {
  local dir=$cache/$1 tool
  shift
  if [ ! -e "$dir/.complete" ]; then
    tool=$(conda_tool) || fail "$* comes from conda-forge: $conda_advice"
    say "installing $* from conda-forge into $dir"
    rm -rf "$dir"
    "$tool" create -q -y -p "$dir" --override-channels -c conda-forge "$@" >&2 || fail "cannot install $*"
    touch "$dir/.complete"
  fi
  echo "$dir"
}

# NVIDIA's ptxas, nvlink and headers. test/lit/lit.cfg.py and test/harness/cuda.go name this folder too.
cuda=$cache/cuda-12.9
have_cuda() { [ -e "$cuda/.complete" ]; }
install_cuda() {
  conda_env "${cuda##*/}" cuda-{nvcc-tools,cupti-dev,cudart-dev_linux-64,crt-dev_linux-64}=12.9 >/dev/null
}

# Prints the paths of all that some programs load but the C library, which must be a machine's own.
libraries_beyond_glibc() { ldd "$@" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ {print $3}' | sort -u; }

# await URL PID: waits until a server answers, and fails if it dies first.
await() {
  for _ in $(seq 1200); do
    curl -fs --noproxy '*' -o /dev/null "$1" && return
    kill -0 "$2" 2>/dev/null || fail "the server for $1 did not start"
    sleep 0.1
  done
  fail "$1 does not answer"
}
