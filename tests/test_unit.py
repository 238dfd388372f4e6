"""Runs the C test programs that were built beside the program."""
import os
import subprocess

import pytest

from harness import HANG_SECONDS, PROGRAM

BUILT = [path for path in sorted(PROGRAM.parent.parent.glob("tests/unit/*"))
         if path.is_file() and os.access(path, os.X_OK)]


@pytest.mark.parametrize("program", BUILT, ids=lambda path: path.name)
def test_unit(program):
    assert subprocess.run([program], timeout=HANG_SECONDS).returncode == 0
