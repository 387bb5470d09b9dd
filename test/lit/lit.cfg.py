"""Real offload programs, traced by the real library. docs/dev/contributing.md lists the substitutions."""

import os
import site

here: str = os.path.dirname(os.path.abspath(__file__))
root: str = os.path.dirname(os.path.dirname(here))
dist: str = lit_config.params.get("dist", os.path.join(root, "dist"))  # the build under test
library: str = os.path.join(dist, "lib", "libomptel.so")
cache: str = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "omptel")
cuda: str = os.path.join(cache, "cuda-12.9")
nvtx: str = os.path.join(cache, "nvtx-12.9")
valgrind: str = os.path.join(cache, "valgrind")
runtime: str = lit_config.params.get("runtime", "")
site.addsitedir(here)

import matrix

config.name = "omptel"
config.test_format = matrix.Matrix(
    left_out=os.path.join(root, "dist", "left-out"),
    most_variants=int(lit_config.params.get("variants", len(matrix.VARIANTS))),
    runtime=runtime,
)
config.suffixes = [".c", ".cpp", ".f90", ".test"]
config.excludes = ["Inputs"]
if "runtimes" not in lit_config.params:  # make test-runtimes gives it
    config.excludes.append("runtimes")
config.test_source_root = here
config.test_exec_root = os.path.join(dist, "lit", runtime)

folders: list[str] = [os.path.join(dist, "bin"), os.path.join(root, "scripts"), os.path.join(here, "Inputs")]
config.environment["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
config.environment.update(OMP_TARGET_OFFLOAD="mandatory", LIBRARY=library)
for name, value in os.environ.items():
    if name in ("HOME", "XDG_CACHE_HOME", "SANITIZER_RUNTIME", "QEMU_LD_PREFIX") or name.startswith("GO"):
        config.environment[name] = value

for feature, folder in (("cuda", cuda), ("nvtx", nvtx), ("valgrind", valgrind)):
    if os.path.exists(os.path.join(folder, ".complete")):
        config.available_features.add(feature)

if "SANITIZER_RUNTIME" in os.environ:  # scripts/test-sanitizers sets it
    config.available_features.add("sanitized")

reader: str = os.path.join(root, "dist", "bin", "omptel") if runtime else "omptel"  # this machine's is faster
if runtime:
    config.available_features.add(runtime.split("-")[0])

config.substitutions += [
    ("%cuda_include", os.path.join(cuda, "targets", "x86_64-linux", "include")),
    ("%nvtx", os.path.join(nvtx, "targets", "x86_64-linux")),
    ("%valgrind", valgrind),
    ("%mock", os.path.join(root, "dist", "mock-cuda")),
    ("%hsa_debian", os.path.join(cache, "hsa-debian", "include")),
    ("%hsa_conda", os.path.join(cache, "hsa-6.3", "include")),
    ("%hsa", os.path.join(root, "dist", "mock-hsa")),
    ("%clang", f"runtime {runtime or 'llvm-22'} cc -O2 -Wall -Wextra -Werror"),
    ("%hostcc", "clang-22 --target=aarch64-linux-gnu" if runtime.startswith("arm64") else "clang-22"),
    ("%flang", f"runtime {runtime or 'llvm-22'} fc"),
    (
        "%scripted",
        "%hostcc -g -O1 -fno-optimize-sibling-calls -Wall -Wextra -Werror -pthread -I%inputs %inputs/scripted.c",
    ),
    ("%trace", "rm -rf %t.trace && env OMP_TOOL_LIBRARIES=%library OMPTEL_OUTPUT=%t.trace"),
    ("%observe", "rm -rf %t.trace && omptel run -q --accesses -o %t.trace --"),
    ("%dump", f"{reader} dump %t.trace"),
    ("%report", f"{reader} report %t.trace"),
    ("%library", library),
    ("%inputs", os.path.join(here, "Inputs")),
    ("%root/dist", dist),
    ("%root", root),
]
config.recursiveExpansionLimit = 4
