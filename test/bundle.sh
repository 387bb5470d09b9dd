#!/usr/bin/env bash
# bundle.sh FOLDER: runs a GPU bundle's check in another place, with only its own libraries. The mock driver stands in for the GPU.
. "$(dirname "$0")/../scripts/common.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -a "$1" "$work/omptel-gpu-bundle"
cd "$work"

bundle=$work/omptel-gpu-bundle
outside=$(LD_LIBRARY_PATH=$bundle/runtime libraries_beyond_glibc "$bundle"/{gpu,host}/* | grep -v "^$bundle/" || true)
[ -z "$outside" ] || fail "the bundle needs $outside"

# As on a node with no toolkit: the driver has only its versioned name, and CUPTI is in a Python package.
cupti=$work/python/nvidia/cuda_cupti/lib/libcupti.so.12
mkdir -p driver "${cupti%/*}"
cp "$root/dist/mock-cuda/libcuda.so.1" driver
cp "$root/dist/mock-cuda/cupti/libcupti.so.12" "$cupti"

# expect STATUS KIND [VARIABLE=VALUE...]: runs check, whose output must have each line of the input.
expect() {
  local status=0 line
  env -i PATH=/usr/bin:/bin LD_LIBRARY_PATH="$work/driver" REGIONS=20 SPIN_US=500 MOCK_KERNEL_US=500 MOCK_TOUCH=1 "${@:3}" \
    "$bundle/check" "$2" >output 2>&1 </dev/null || status=$?
  [ $status = "$1" ] || { cat output; fail "check ended with status $status, with ${*:2}"; }
  while read -r line; do
    grep -qF -- "$line" output || { cat output; fail "check did not say '$line', with ${*:2}"; }
  done
}

expect 0 host <<END
ok   heat_tuned
traced, without CUPTI
END
expect 0 gpu PYTHONPATH="$work/python" <<END
ok   spin: a kernel that spins for 500 us takes
(OMPTEL_CUPTI=$cupti)
ok   nowait
traced, with CUPTI
END
expect 0 gpu OMPTEL_CUPTI=0 <<END
skip spin
END
# Kernels of the wrong length, that compute nothing; and a CUPTI that is not there.
expect 1 gpu OMPTEL_CUPTI="$cupti" MOCK_KERNEL_US=600 MOCK_TOUCH=0 <<END
which is over 25 us off
FAIL nowait
END
expect 1 gpu OMPTEL_CUPTI="$work/absent.so" <<END
FAIL spin: $work/absent.so gave no times
END
echo "bundle: 5 passed, 0 failed"
