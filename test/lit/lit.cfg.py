"""Real offload programs, traced by the real library. docs/contributing.md lists the substitutions."""

import os
import site

here: str = os.path.dirname(os.path.abspath(__file__))
root: str = os.path.dirname(os.path.dirname(here))
dist: str = os.path.join(root, "dist")
library: str = os.path.join(dist, "lib", "libomptel.so")
cache: str = os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "omptel")
cuda: str = os.path.join(cache, "cuda-12.9")
nvtx: str = os.path.join(cache, "nvtx-12.9")
site.addsitedir(here)

import matrix

config.name = "omptel"
config.test_format = matrix.Matrix(left_out=os.path.join(dist, "left-out"))
config.suffixes = [".c", ".cpp", ".f90", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = here
config.test_exec_root = os.path.join(dist, "lit")

folders: list[str] = [os.path.join(dist, "bin"), os.path.join(root, "scripts"), os.path.join(here, "Inputs")]
config.environment["PATH"] = os.pathsep.join([*folders, os.environ["PATH"]])
config.environment.update(OMP_TARGET_OFFLOAD="mandatory", LIBRARY=library)
for name in ("HOME", "XDG_CACHE_HOME", *(name for name in os.environ if name.startswith("GO"))):
    if name in os.environ:
        config.environment[name] = os.environ[name]

for feature, folder in (("cuda", cuda), ("nvtx", nvtx)):
    if os.path.exists(os.path.join(folder, ".complete")):
        config.available_features.add(feature)

config.substitutions += [
    ("%cuda_include", os.path.join(cuda, "targets", "x86_64-linux", "include")),
    ("%nvtx", os.path.join(nvtx, "targets", "x86_64-linux")),
    ("%mock", os.path.join(dist, "mock-cuda")),
    ("%clang", "offload-cc --llvm=22 -O2 -Wall -Wextra -Werror"),
    ("%scripted", "clang-22 -g -O1 -fno-optimize-sibling-calls -Wall -Wextra -Werror -pthread -I%inputs %inputs/scripted.c"),
    ("%trace", "rm -rf %t.trace && env OMP_TOOL_LIBRARIES=%library OMPTEL_OUTPUT=%t.trace"),
    ("%dump", "omptel dump %t.trace"),
    ("%report", "omptel report %t.trace"),
    ("%library", library),
    ("%inputs", os.path.join(here, "Inputs")),
    ("%root", root),
]
config.recursiveExpansionLimit = 4
