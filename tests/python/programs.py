"""Runs the real programs for a test."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["HINDSIGHT_BIN"])
ROOT = Path(__file__).resolve().parents[2]


def hindsight(*arguments: str | Path) -> str:
    """Its output, whether or not that holds findings."""
    ran = subprocess.run([BIN / "hindsight", *arguments], capture_output=True, text=True, timeout=120)
    assert ran.returncode in (0, 1), ran.stderr
    return ran.stdout


def read_line(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    line = process.stdout.readline()
    assert line, f"{process.args!r} ended"
    return line.rstrip("\n")


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.endpoint = "tcp://127.0.0.1:*"

    def start(self, *words: str | Path) -> subprocess.Popen[str]:
        process = self.enterContext(subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        return process

    def record(self, *flags: str | Path) -> subprocess.Popen[str]:
        """Called again, it keeps the port and the log."""
        recorder = self.start(BIN / "hindsight", "record", "--log", self.directory / "log", "--listen", self.endpoint,
                              *flags)
        self.endpoint = read_line(recorder).removeprefix("listening on ")
        return recorder

    def run_example(self, name: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs a fresh copy of an example that is built with npm."""
        for folder in (name, "recording"):
            shutil.copytree(ROOT / "examples" / folder, self.directory / folder,
                            ignore=shutil.ignore_patterns("node_modules", "dist"))
        return subprocess.run([self.directory / name / "run", *arguments], capture_output=True, text=True,
                              env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"})
