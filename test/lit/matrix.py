"""A lit format that runs a test once for each compiler and optimisation level."""

import os

import lit.formats
import lit.LitConfig
import lit.Test
import lit.TestRunner

VARIANTS: list[tuple[int, str]] = [(22, "-O2"), (19, "-O2"), (22, "-O0"), (19, "-O0")]


def variants_of(source: str) -> list[tuple[int, str]]:
    """A test that uses %gpucc runs with each compiler, one that uses only %cc at each level too, and any other once."""
    if "%gpucc" in source:
        return VARIANTS[:2]
    return VARIANTS if "%cc" in source else VARIANTS[:1]


class Matrix(lit.formats.FileBasedTest):
    """Runs a test's variants until one does not pass."""

    def __init__(self, left_out: str, most_variants: int, runtime: str) -> None:
        self.left_out = left_out
        self.most_variants = most_variants
        self.runtime = runtime  # of scripts/runtime, if that takes the place of Debian's compilers

    def leave_out(self, test: lit.Test.Test, result: lit.Test.Result) -> lit.Test.Result:
        """Adds a test to the list that make test prints at its end. With CI=true it fails the test instead."""
        missing = [name for name in test.getMissingRequiredFeatures() if name in ("cuda", "nvtx", "valgrind")]
        reason = f"needs {' and '.join(missing)} from conda-forge" if missing else result.output
        if os.environ.get("CI") == "true":
            return lit.Test.Result(lit.Test.FAIL, f"With CI=true no test may be left out, and this one {reason}")
        with open(self.left_out, "a", encoding="utf-8") as names:
            print(f"test/lit/{'/'.join(test.path_in_suite)}: {reason}", file=names)
        return result

    def execute(self, test: lit.Test.Test, lit_config: lit.LitConfig.LitConfig) -> lit.Test.Result:
        with open(test.getSourcePath(), encoding="utf-8") as source:
            variants = variants_of(source.read())[: self.most_variants]
        if self.runtime:
            variants = [variant for variant in variants if variant[0] == VARIANTS[0][0]]
        for llvm, level in variants:
            compiler = f"runtime {self.runtime} cc" if self.runtime else f"offload-cc --llvm={llvm}"
            flags = f"{level} -Wall -Wextra -Werror"
            substitutions = [
                ("%cc", f"{compiler} {flags}"),
                ("%gpucc", f"offload-cc --llvm={llvm} --mock-gpu {flags}"),
                ("%llvm", str(llvm)),
            ]
            result = lit.TestRunner.executeShTest(test, lit_config, True, substitutions)
            if result.code == lit.Test.UNSUPPORTED:
                return self.leave_out(test, result)
            if result.code != lit.Test.PASS:
                return lit.Test.Result(result.code, f"With {self.runtime or f'LLVM {llvm}'} at {level}:\n{result.output}")
        return result
