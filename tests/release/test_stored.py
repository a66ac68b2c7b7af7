"""What the release stored opens whole today."""

import shutil

from releases import NEW, OLD, TRACES, ReleaseTest, json_lines, output_of, run

# It publishes to a recorder that is not there, so that all ends in the spool.
SPOOLING_GAME = """
#include <hindsight/hindsight.h>

int main(int argc, char** argv) {
  hindsight_publisher* publisher = hindsight_publisher_open(
      &(hindsight_publisher_options){.endpoint = argv[1], .spool_directory = argv[2]});
  hindsight_source_close(
      hindsight_source_open(publisher, &(hindsight_source_options){.match = argv[3], .name = "alice"}), "");
  hindsight_publisher_flush(publisher, 1000);
  hindsight_publisher_close(publisher);
}
"""


class Stored(ReleaseTest):
    def test_a_log_its_checkpoint_and_a_proof_outlast_an_upgrade(self) -> None:
        key, checkpoint, proof = (self.folder / name for name in ("audit.key", "checkpoint", "proof"))
        OLD("simulate", "--log", self.log, "--matches", "40", "--network", "hostile")
        OLD("prune", self.log, "--match", OLD.events(self.log)[0]["match"])
        endpoint = self.record(OLD)
        OLD("publish", TRACES / "missing-rollback.jsonl", "--to", endpoint)
        OLD("subscribe", endpoint, "--name", "archive", "--no-follow")
        findings = json_lines(OLD("subscribe", endpoint, "--findings", "--no-follow"))
        self.recorder.process.kill()
        self.recorder.process.wait()
        OLD("audit", "keygen", "-o", key)
        checkpoint.write_text(OLD("audit", "checkpoint", self.log, "--key", key))
        OLD("audit", "prove", self.log, "--match", "default", "--source", "alice", "--seq", "3", "--checkpoint",
            checkpoint, "-o", proof)
        OLD("backup", self.log, "--to", self.folder / "backup")
        events = OLD.events(self.log)
        self.assertEqual(NEW.events(self.log), events)
        self.assertEqual(NEW.events(self.folder / "backup"), events)

        endpoint = self.record(NEW, "--checkpoints", self.folder / "checkpoints", "--checkpoint-key", key)
        self.assertEqual(json_lines(OLD("subscribe", endpoint, "--findings", "--no-follow")), findings)
        NEW("publish", TRACES / "legal-confirmed.jsonl", "--to", endpoint, "--as-match", "later")
        later = NEW.events(self.log, "--match", "later")
        self.assertCountEqual(json_lines(OLD("subscribe", endpoint, "--name", "archive", "--no-follow")), later)
        self.recorder.stop()

        self.assertCountEqual(map(str, NEW.events(self.log)), map(str, events + later))
        trust = ("--checkpoint", checkpoint, "--verifier", f"{key}.pub")
        NEW("audit", "verify", self.log, *trust)
        NEW("audit", "check", proof, *trust)

    def test_it_refuses_a_later_log_by_name(self) -> None:
        NEW("simulate", "--log", self.log)
        ran = run(OLD.program, "verify", self.log)
        self.assertEqual(ran.returncode, 2)
        self.assertIn("upgrade Hindsight", ran.stderr)

    def test_a_publishers_file_is_read_and_appended_to(self) -> None:
        file = self.folder / "play.hsb"
        output_of(OLD.prefix / "games/c_game", file)
        events = OLD.events(file)
        self.assertEqual(NEW.events(file), events)
        output_of(NEW.prefix / "games/c_game", file)
        self.assertEqual(len(NEW.events(file)), 2 * len(events))

    def test_a_spool_is_sent_by_todays_publisher(self) -> None:
        source, game, spool = (self.folder / name for name in ("game.c", "game", "spool"))
        source.write_text(SPOOLING_GAME)
        output_of("cc", source, f"-I{OLD.prefix}/include", f"-L{OLD.prefix}/lib", "-lhindsight", "-o", game)
        output_of(game, f"ipc://{self.folder}/nobody", spool, "spooled", LD_LIBRARY_PATH=OLD.prefix / "lib")
        spooled = OLD.events(*shutil.copytree(spool, self.folder / "copy").glob("*.hsb"))
        self.assertEqual(len(spooled), 2)
        output_of(game, self.record(NEW), spool, "next", LD_LIBRARY_PATH=NEW.prefix / "lib")
        self.assertEqual(NEW.events(self.log, "--match", "spooled"), spooled)

    def test_its_cache_of_snapshots_does_not_mislead(self) -> None:
        OLD("simulate", "--log", self.log, "--seconds", "600")
        state = ("state", self.log, "--source", "alice", "--frame", "30000", "--format", "json")
        cache = self.folder / "cache"
        output_of(OLD.program, *state, XDG_CACHE_HOME=cache)
        self.assertTrue(any(path.is_file() for path in cache.rglob("*")))
        self.assertEqual(output_of(NEW.program, *state, XDG_CACHE_HOME=cache), NEW(*state, "--no-cache"))
