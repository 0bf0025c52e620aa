#!/bin/sh
# Compiles a copy of the core with AddressSanitizer, and runs its fuzz tests on that.
set -eu
python=$PWD/$1
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cp -a searchkit tests README.md setup.cfg setup.py "$place"
cd "$place"
rm -f searchkit/core/*.so*
CFLAGS='-O1 -g -fsanitize=address' "$python" setup.py -q build_ext --inplace
# Python's own allocator would hide the bounds of small blocks.
LD_PRELOAD=$(gcc -print-file-name=libasan.so) ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc \
    FUZZ_ROUNDS=${FUZZ_ROUNDS:-20000} "$python" -m pytest --quiet --capture=sys tests/fuzz/test_core.py
