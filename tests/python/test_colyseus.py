import json
import subprocess
import unittest

from programs import ProgramTest, hindsight

NODE = int(subprocess.check_output(["node", "--print", "parseInt(process.versions.node)"]))


@unittest.skipIf(NODE < 20, "Colyseus needs Node.js 20 or later")
class ColyseusTest(ProgramTest):
    def test_the_correct_game_is_clean_through_corrections_and_each_mistake_breaks_its_rule(self) -> None:
        log = self.directory / "log"
        ran = self.run_example("colyseus", log)
        self.assertEqual(ran.returncode, 1, ran.stderr)
        self.assertIn("4 matches", ran.stdout, ran.stderr)

        for variant, verdict, rules in [("correct", "clean", set()),
                                        ("unsaved-cooldown", "violations", {"nondeterminism"}),
                                        ("replayed-sound", "violations", {"replayed-cue"}),
                                        ("newest-input", "violations", {"tick-skipped"})]:
            with self.subTest(variant):
                report = json.loads(hindsight("verify", log, "--match", f"colyseus-{variant}", "--format", "json"))
                self.assertEqual((report["verdict"], {each["rule"] for each in report["findings"]}), (verdict, rules))

        ticks = json.loads(hindsight("info", log, "--match", "colyseus-correct", "--format", "json"))["ticks"]
        self.assertGreaterEqual(ticks["corrections"], 3)
        self.assertGreaterEqual(ticks["rollback_depth"]["count"], 3)
