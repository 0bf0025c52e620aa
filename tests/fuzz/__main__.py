"""Fuzzes each parser in a process of its own. Add what it finds to test_findings.py."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["searchkit"]):
    from searchkit.layout import PACKAGE
    from tests.fuzz.targets import TARGETS

SLOW = 10  # seconds for one input, past which it is a finding
LONGEST_INPUT = 600


def fuzz(name, work, seconds):
    target, corpus, words = TARGETS[name](work / "data"), work / name, work / f"{name}.dict"
    corpus.mkdir()
    for number, sample in enumerate(target.samples):
        (corpus / str(number)).write_text(sample)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.words)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    options = {"max_total_time": seconds, "timeout": SLOW, "max_len": LONGEST_INPUT, "dict": words}
    options |= {"artifact_prefix": f"{work}/", "verbosity": 0, "print_final_stats": 1}
    flags = [f"-{key}={value}" for key, value in options.items()]
    atheris.Setup([name, str(corpus), *flags], target)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PARSER", help=f"any of: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.names) - set(TARGETS):
        parser.error(f"{min(unknown)} is no parser; choose from {', '.join(TARGETS)}")
    if args.work:
        return fuzz(args.names[0], args.work, args.seconds)
    with tempfile.TemporaryDirectory() as work:
        site = Path(PACKAGE).parent / "data" / "sample-site"
        crawl = ["searchkit", "crawl", "-q", "--data", Path(work, "data"), site]
        subprocess.run([sys.executable, "-m", *crawl], check=True)
        for name in args.names or TARGETS:
            print(f"== {name}", flush=True)
            options = ["--seconds", str(args.seconds), "--work", work]
            if subprocess.run([sys.executable, "-m", "tests.fuzz", name, *options]).returncode:
                for finding in Path(work).glob("*-*"):
                    print(f"{name} fails on {finding.read_bytes()!r}")
                return 1
    return 0


sys.exit(main())
