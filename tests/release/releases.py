"""An earlier release and this checkout, each installed under a prefix by scripts/check-release."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

Word = str | Path
OLD_SOURCE = Path(os.environ["OLD_SOURCE"])
TRACES = OLD_SOURCE / "tests/data/traces"
ANY_PORT = "tcp://127.0.0.1:*"


def run(*words: Word, **environment: Word) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, capture_output=True, text=True, timeout=120,
                          env={**os.environ, **{name: str(value) for name, value in environment.items()}})


def output_of(*words: Word, **environment: Word) -> str:
    ran = run(*words, **environment)
    assert ran.returncode == 0, f"{words} exited with {ran.returncode}: {ran.stdout}{ran.stderr}"
    return ran.stdout


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it did not happen within a minute"
        time.sleep(0.05)


@dataclass(frozen=True)
class Release:
    prefix: Path

    @property
    def program(self) -> Path:
        return self.prefix / "bin/hindsight"

    def __call__(self, *arguments: Word) -> str:
        """Runs its program, which must succeed, and returns what that printed."""
        return output_of(self.program, *arguments)

    def python(self, code: str, *arguments: Word) -> str:
        """Runs code that imports its package."""
        return output_of("/usr/bin/python3", "-B", "-c", code, *arguments,
                         PYTHONPATH=self.prefix / "lib/python3/dist-packages")

    def events(self, *source: Word) -> list[Any]:
        return json_lines(self("export", *source))


OLD = Release(Path(os.environ["OLD_PREFIX"]))
NEW = Release(Path(os.environ["NEW_PREFIX"]))


@dataclass
class Service:
    process: subprocess.Popen[str]

    def address(self) -> str:
        """The last word of the next line that it prints."""
        assert self.process.stdout
        line = self.process.stdout.readline()
        assert line, f"{self.process.args!r} ended"
        return line.split()[-1]

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(60) == 0


class ReleaseTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.folder / "log"

    def start(self, *words: Word) -> Service:
        process = self.enterContext(subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                                     text=True))
        self.addCleanup(process.kill)
        return Service(process)

    def record(self, release: Release, *flags: Word) -> str:
        """Starts `self.recorder` on `self.log`, and returns its endpoint."""
        self.recorder = self.start(release.program, "record", "--log", self.log, "--listen", ANY_PORT, *flags)
        return self.recorder.address()
