"""omptel for Spack; docs/install.md says how to use it."""

import os
import pathlib

from spack import spack_version_info
from spack.package import *

CHECKOUT = pathlib.Path(__file__).resolve().parent.joinpath("../../../..").resolve()
SOURCE = os.environ.get("SPACK_OMPTEL_SOURCE") or CHECKOUT.as_uri()
SHA256 = os.environ.get("SPACK_OMPTEL_SHA256")


class Omptel(MakefilePackage):
    """Traces OpenMP target offloading, and finds and fixes wasteful or wrong mappings."""

    license("Apache-2.0", when="~observer")
    license("Apache-2.0 AND GPL-3.0-or-later", when="+observer")

    if SHA256:
        version("0.3.0", url=SOURCE, sha256=SHA256)
    else:
        version("0.3.0", git=SOURCE)

    variant("observer", default=True, description="Build the Valgrind tool for run --accesses and fix")

    requires("platform=linux")

    if spack_version_info >= (0, 23):
        depends_on("c", type="build")
    depends_on("go@1.26:", type="build")
    depends_on("valgrind~mpi~boost", type="build", when="+observer")
    depends_on("diffutils", type="run", when="+observer")
    depends_on("xxhash", type="link")

    def setup_build_environment(self, env: "EnvironmentModifications") -> None:
        env.set("GOTOOLCHAIN", "local")
        # Spack's wrapper adds the build machine's -march, and the observer must run under Valgrind anywhere.
        env.unset("SPACK_TARGET_ARGS")
        env.unset("SPACK_TARGET_ARGS_CC")
        env.set("VALGRIND", self.spec["valgrind"].prefix if self.spec.satisfies("+observer") else "none")

    @property
    def install_targets(self) -> "list[str]":
        return ["install", f"PREFIX={self.prefix}"]

    @run_after("install")
    def link_xxhash(self) -> None:
        """The library opens xxHash from beside itself."""
        folder = self.spec["xxhash"].libs.directories[0]
        os.symlink(join_path(folder, "libxxhash.so.0"), join_path(self.prefix.lib, "omptel", "libxxhash.so.0"))
