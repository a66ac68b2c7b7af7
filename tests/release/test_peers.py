"""Programs of the release talk to today's, and today's to the release's."""

import json
import os
import re
import subprocess
from pathlib import Path

from releases import ANY_PORT, NEW, OLD, TRACES, Release, ReleaseTest, json_lines, output_of, run

PUBLISH = """
import sys, hindsight
with hindsight.Publisher(sys.argv[1]) as publisher:
    publisher.open_source("python", "alice", "client").write(hindsight.events.Note(text="hello"))
"""
COUNT = """
import sys, hindsight
with hindsight.Subscriber(sys.argv[1], follow=False) as subscriber:
    print(sum(len(message.events) for message in subscriber))
"""
# Types and a field that the first release lacks.
TICKS = """\
{"match":"ticks","source":"a","type":"source_started","role":"client","traits":["rewinds"]}
{"match":"ticks","source":"a","type":"tick_simulated","timeline":"t","tick":1,"input":"up","before":0,"after":1}
{"match":"ticks","source":"a","type":"source_stopped"}
"""


class Peers(ReleaseTest):
    def exchange(self, peers: Release, recorder: Release) -> None:
        """Each kind of publisher writes a match, and each kind of subscriber must get all that the log has."""
        endpoint = self.record(recorder)
        peers("publish", TRACES / "missing-rollback.jsonl", "--to", endpoint, "--as-match", "command")
        output_of(peers.prefix / "games/game", endpoint, "c++")
        output_of(peers.prefix / "games/c_game", endpoint, "fixed")
        peers.python(PUBLISH, endpoint)

        stored = NEW.events(self.log)
        self.assertEqual({event["match"] for event in stored}, {"command", "c++", "dashes", "python"})
        for match in ("c++", "dashes"):
            recorder("verify", self.log, "--match", match, "--fail-on", "incomplete")
        self.assertCountEqual(json_lines(peers("subscribe", endpoint, "--no-follow")), stored)
        self.assertEqual(int(peers.python(COUNT, endpoint)), len(stored))
        self.assertEqual(int(output_of(peers.prefix / "games/count_events", endpoint, "c++")),
                         sum(event["match"] == "c++" for event in stored))
        findings = json_lines(peers("subscribe", endpoint, "--findings", "--no-follow", "--match", "command"))
        self.assertEqual([finding["rule"] for finding in findings], ["missing-rollback"])

    def test_its_publishers_and_subscribers_work_with_todays_recorder(self) -> None:
        self.exchange(peers=OLD, recorder=NEW)

    def test_todays_publishers_and_subscribers_work_with_its_recorder(self) -> None:
        self.exchange(peers=NEW, recorder=OLD)

    def play(self, client: Release, server: Release) -> None:
        endpoint = self.record(NEW)
        (from_client, to_server), (from_server, to_client) = os.pipe(), os.pipe()
        sides = [subprocess.Popen([release.prefix / "games/runtime_side", role, endpoint], stdin=source, stdout=sink,
                                  stderr=subprocess.PIPE, text=True)
                 for release, role, source, sink in ((client, "client", from_server, to_server),
                                                     (server, "server", from_client, to_client))]
        for end in (from_client, to_server, from_server, to_client):
            os.close(end)
        self.assertEqual([(side.communicate(timeout=120)[1], side.returncode) for side in sides], [("70", 0)] * 2)
        report = json.loads(NEW("verify", self.log, "--format", "json", "--fail-on", "incomplete"))
        self.assertEqual(report["activations"], {"confirmed": 3, "rejected": 1})

    def test_a_client_on_its_runtime_plays_a_server_on_todays(self) -> None:
        self.play(client=OLD, server=NEW)

    def test_a_client_on_todays_runtime_plays_a_server_on_its(self) -> None:
        self.play(client=NEW, server=OLD)

    def test_its_c_binary_runs_on_todays_library(self) -> None:
        game, library = OLD.prefix / "games/c_game", NEW.prefix / "lib"
        self.assertIn(f"{library}/libhindsight.so", output_of("ldd", game, LD_LIBRARY_PATH=library))
        output_of(game, self.folder / "new.hsb", LD_LIBRARY_PATH=library)
        output_of(game, self.folder / "old.hsb")
        old, new = ([{**event, "source": "", "wall_time": ""} for event in NEW.events(self.folder / name)]
                    for name in ("old.hsb", "new.hsb"))
        self.assertEqual(new, old)

        old_symbols, new_symbols = (
            set(re.findall(r"\w+$", output_of("nm", "-D", "--defined-only", release.prefix / "lib/libhindsight.so"),
                           re.M)) for release in (OLD, NEW))
        self.assertEqual(old_symbols - new_symbols, set())

    def test_events_that_it_does_not_know_are_kept_for_an_upgrade(self) -> None:
        trace = self.folder / "ticks.jsonl"
        trace.write_text(TICKS)
        NEW("publish", trace, "--to", self.record(OLD))
        self.recorder.stop()
        self.assertEqual(NEW.events(self.log), NEW.events(trace))

    def test_its_subscribers_pass_over_events_that_they_do_not_know(self) -> None:
        trace = self.folder / "ticks.jsonl"
        trace.write_text(TICKS)
        endpoint = self.record(NEW)
        NEW("publish", trace, "--to", endpoint)
        self.assertEqual([event["seq"] for event in json_lines(OLD("subscribe", endpoint, "--no-follow"))], [1, 2, 3])
        self.assertEqual(int(OLD.python(COUNT, endpoint)), 3)

    def test_what_its_recorder_cannot_do_is_refused_with_the_reason(self) -> None:
        endpoint = self.record(OLD)
        for command in (["subscribe", endpoint, "--group", "g"], ["verify", endpoint], ["subscriptions", endpoint]):
            ran = run(NEW.program, *command)
            self.assertEqual(ran.returncode, 2, command)
            self.assertIn("earlier release", ran.stderr)

    def test_a_ticket_for_its_recorder_is_refused_with_the_reason(self) -> None:
        key, signer, ticket, allow = (self.folder / name for name in ("key", "signer", "ticket", "allow"))
        OLD("keygen", "-o", key)
        allow.write_text(f"self {Path(f'{key}.pub').read_text().strip()} subscribe * *\n")
        NEW("ticket", "keygen", "-o", signer)
        ticket.write_text(NEW("ticket", "sign", "--key", signer, "--match", "default", "--source", "alice"))
        ran = run(NEW.program, "publish", TRACES / "missing-rollback.jsonl", "--timeout", "2", "--ticket", ticket,
                  "--server-key", f"{key}.pub", "--to", self.record(OLD, "--key", key, "--allow", allow))
        self.assertEqual(ran.returncode, 2)
        self.assertIn("ticket", ran.stderr)

    def test_its_keys_allow_list_and_config_file_serve_todays_recorder(self) -> None:
        public = {name: OLD("keygen", "-o", self.folder / name).split()[-1] for name in ("recorder", "alice")}
        (self.folder / "allow").write_text(f"# Players\nalice {public['alice']} publish,subscribe cup-* alice\n")
        config = self.folder / "recorder.toml"
        # The first release took values with no quotes.
        config.write_text(f'log = {self.log}\nlisten = "{ANY_PORT}"\nkey = "{self.folder}/recorder"\n'
                          f'allow = {self.folder}/allow\nmax-age = 30d\n'
                          'disable = ["stale-key", "no-answer"]\nno-verify = false\n')
        keys = ("--server-key", self.folder / "recorder.pub", "--key", self.folder / "alice")
        trace = TRACES / "missing-rollback.jsonl"
        for match, release in (("cup-1", OLD), ("cup-2", NEW)):
            recorder = self.start(release.program, "record", "--config", config)
            endpoint = recorder.address()
            OLD("publish", trace, "--as-match", match, "--to", endpoint, *keys)
            refused = run(OLD.program, "publish", trace, "--as-match", "final", "--to", endpoint, *keys)
            self.assertEqual(refused.returncode, 2)
            self.assertEqual(json_lines(OLD("subscribe", endpoint, "--no-follow", *keys)), NEW.events(self.log))
            recorder.stop()
        self.assertEqual({event["match"] for event in NEW.events(self.log)}, {"cup-1", "cup-2"})
