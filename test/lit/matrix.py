"""A lit format that runs a test once for each compiler and optimisation level."""

import lit.formats
import lit.LitConfig
import lit.Test
import lit.TestRunner

VARIANTS: list[tuple[int, str]] = [(22, "-O2"), (22, "-O0"), (19, "-O2"), (19, "-O0")]


class Matrix(lit.formats.FileBasedTest):
    """Tests that use %cc run with every variant; the others run once."""

    def execute(self, test: lit.Test.Test, lit_config: lit.LitConfig.LitConfig) -> lit.Test.Result:
        with open(test.getSourcePath(), encoding="utf-8") as source:
            variants = VARIANTS if "%cc" in source.read() else VARIANTS[:1]
        for llvm, level in variants:
            compiler = f"offload-cc --llvm={llvm} {level} -Wall -Wextra -Werror"
            result = lit.TestRunner.executeShTest(test, lit_config, True, [("%cc", compiler)])
            if result.code != lit.Test.PASS:
                return lit.Test.Result(result.code, f"With LLVM {llvm} at {level}:\n{result.output}")
        return result
