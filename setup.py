"""Compiles searchkit/core. All else is declared in setup.cfg."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import lxml.etree
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


def lack() -> str:
    """Return what is missing to compile the core, if anything is."""
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler):
        return f"a C compiler ({compiler}); on Debian or Ubuntu: apt install gcc"
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        return "Python's headers; on Debian or Ubuntu: apt install python3-dev"
    return ""


class Build(build_ext):
    def run(self) -> None:
        if missing := lack():
            sys.exit(f"searchkit needs {missing}")
        self.parallel = self.parallel or os.cpu_count()
        super().run()


modules = [
    Extension(
        f"searchkit.core.{path.stem}",
        [str(path)],
        include_dirs=lxml.get_include(),
        define_macros=[("BUILT_FOR_LXML", str(lxml.etree.LXML_VERSION[0]))],
        extra_compile_args=["-O2", "-g0", "-Wno-unused-function"],
    )
    for path in sorted(Path("searchkit/core").glob("*.pyx"))
]
directives = {"language_level": 3, "auto_pickle": False, "binding": False}
setup(
    cmdclass={"build_ext": Build},
    ext_modules=cythonize(modules, build_dir="build", quiet=True, compiler_directives=directives),
)
