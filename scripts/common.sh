# shellcheck shell=bash
# Sourced by the other scripts.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Downloads and slow builds are kept outside the checkout, for all clones.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/omptel

say() { echo "omptel: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# conda_env NAME PACKAGE...: prints the folder of a conda-forge environment, making it if need be.
conda_env() {
  local dir=$cache/$1 tool
  shift
  if [ ! -e "$dir/.complete" ]; then
    tool=$(command -v micromamba || command -v mamba || command -v conda) ||
      fail "$* comes from conda-forge; install micromamba, mamba or conda"
    say "installing $* from conda-forge into $dir"
    rm -rf "$dir"
    "$tool" create -q -y -p "$dir" --override-channels -c conda-forge "$@" >&2 || fail "cannot install $*"
    touch "$dir/.complete"
  fi
  echo "$dir"
}

# await URL PID: waits until a server answers, and fails if it dies first.
await() {
  for _ in $(seq 1200); do
    curl -fs --noproxy '*' -o /dev/null "$1" && return
    kill -0 "$2" 2>/dev/null || fail "the server for $1 did not start"
    sleep 0.1
  done
  fail "$1 does not answer"
}
