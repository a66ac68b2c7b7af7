import json
from typing import Any

from programs import ProgramTest


class TanStackTest(ProgramTest):
    def play(self, version: str) -> tuple[list[str], Any]:
        """The rows that the client shows at the end, and the verdict on the log."""
        # A busy machine may hold up an answer for longer than the rules wait by default.
        ran = self.run_example("tanstack", version, "--format", "json", "--timeout", "300")
        self.assertTrue(ran.stdout, ran.stderr)
        shown = ran.stderr.partition("the list shows: ")[2].splitlines()[0]
        return sorted(shown.split(", ")), json.loads(ran.stdout)

    def test_the_version_that_leaves_ghost_rows_misses_a_rollback_for_each(self) -> None:
        rows, report = self.play("0.6.6")
        self.assertEqual(rows, sorted(2 * ["eggs", "jam", "milk", "rice", "tea"]))
        self.assertEqual([(each["rule"], each["key"]) for each in report["findings"]],
                         [("missing-rollback", key) for key in (1, 3, 4, 6, 7)])

    def test_the_version_that_mends_it_is_clean(self) -> None:
        rows, report = self.play("0.6.7")
        self.assertEqual(rows, ["eggs", "jam", "milk", "rice", "tea"])
        self.assertEqual((report["verdict"], report["findings"]), ("clean", []))
