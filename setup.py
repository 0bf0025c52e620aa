"""Compiles searchkit/core. All else is declared in setup.cfg."""

import os
import sys
from pathlib import Path

import lxml.etree
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

sys.path.insert(0, str(Path(__file__).parent))
from searchkit import compiling

DIRECTIVES = {"language_level": 3, "auto_pickle": False, "binding": False}


def optimising(module: str) -> list[str]:
    if "-O" not in os.environ.get("CFLAGS", ""):
        return ["-O2", "-g0", "-finline-limit=400"]
    # Unoptimised, it would keep a function of lxml's headers that needs libxml2 to link.
    return ["-O1"] if module == "walker" else []


class Build(build_ext):
    def run(self) -> None:
        is_in_place, checksum = self.inplace or self.editable_mode, compiling.checksum()
        if is_in_place and compiling.is_current():
            return
        compiling.check_tools()
        self.parallel = self.parallel or os.cpu_count()
        as_c = cythonize(
            self.extensions, build_dir="build", quiet=True, compiler_directives=DIRECTIVES
        )
        for module, translated in zip(self.extensions, as_c, strict=True):
            module.sources = translated.sources
        super().run()
        if is_in_place:
            compiling.STAMP.write_text(checksum)


setup(
    cmdclass={"build_ext": Build},
    ext_modules=[
        Extension(
            f"searchkit.core.{path.stem}",
            [str(path)],
            include_dirs=lxml.get_include(),
            define_macros=[("BUILT_FOR_LXML", str(lxml.etree.LXML_VERSION[0]))],
            extra_compile_args=[*optimising(path.stem), "-Wno-unused-function"],
        )
        for path in sorted(Path("searchkit/core").glob("*.pyx"))
    ],
)
