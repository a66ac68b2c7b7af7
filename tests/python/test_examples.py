import json
import shutil
import subprocess
import sys
from pathlib import Path

from programs import BIN, ROOT, ProgramTest, hindsight, read_line


def play(*arguments: str | Path) -> str:
    return subprocess.check_output([BIN / "own_prediction", *arguments], text=True)


class ExamplesTest(ProgramTest):
    def test_the_c_game_has_a_real_bug_that_is_found_until_it_is_fixed(self) -> None:
        self.assertEqual(play(self.directory / "bug"), "the client has 70 mana, and the server 80\n")
        report = json.loads(hindsight("verify", self.directory / "bug", "--format", "json"))
        self.assertEqual([(each["rule"], each["key"]) for each in report["findings"]], [("missing-rollback", 2)])
        self.assertEqual(play(self.directory / "fixed", "fixed"), "the client has 80 mana, and the server 80\n")
        report = json.loads(hindsight("verify", self.directory / "fixed", "--format", "json"))
        self.assertEqual((report["verdict"], report["findings"]), ("clean", []))

    def test_the_python_alert_tells_of_old_and_new_findings(self) -> None:
        self.record()
        play(self.endpoint)
        alert = self.start(sys.executable, ROOT / "examples/python/alert.py", self.endpoint)
        old = read_line(alert)
        play(self.endpoint)
        new = read_line(alert)
        for line in (old, new):
            self.assertIn("missing-rollback in 'dashes'", line)
        self.assertNotEqual(old, new)

    def test_a_bare_socket_in_node_gets_events_and_findings(self) -> None:
        project = shutil.copytree(ROOT / "examples/node", self.directory / "node",
                                  ignore=shutil.ignore_patterns("node_modules"))
        subprocess.run(["npm", "ci", "--prefer-offline", "--no-audit", "--no-fund"], cwd=project, check=True)
        feed = read_line(self.record("--feed", "tcp://127.0.0.1:*")).removeprefix("feed on ")
        tail = self.start("node", project / "tail.mjs", feed)
        self.assertEqual(read_line(tail), "following from position 0")
        play(self.endpoint)
        self.assertIn('#1 "source_started"', read_line(tail))
        while "error[missing-rollback]" not in (line := read_line(tail)):
            self.assertNotIn("missed", line)
