import dataclasses
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from typing import Any, Iterable, get_args
from unittest import mock

import flatbuffers
import hindsight
import zmq
from hindsight import events
from hindsight._batch import build_offsets, build_table, finish, wire

import programs


def filled(record_type: Any) -> Any:
    """One with every field set to something other than its default."""
    samples = {"boolean": True, "key": 32767, "name": "naïve", "integer": 2**64 - 1, "number": -1.5, "text": "[1]"}
    values = {}
    for field in dataclasses.fields(record_type):
        about = field.metadata
        if about["kind"] == "record":
            value = filled(about["type"])
        else:
            value = get_args(about["type"])[-1] if about["kind"] == "enumeration" else samples[about["kind"]]
        if "object" in about:
            value = dict([vars(value).values()])
        elif "list" in about:
            value = (value, value)
        values[field.name] = value
    return record_type(**values)


def events_in(messages: Iterable[hindsight.Message]) -> list[hindsight.Event]:
    return [event for message in messages if isinstance(message, hindsight.Batch) for event in message.events]


def expect_failure(publisher: hindsight.Publisher, reason: str) -> None:
    """Waits until a flush fails for this reason."""
    problem = ""
    deadline = time.monotonic() + 60
    while reason not in problem:
        assert time.monotonic() < deadline, problem
        try:
            publisher.flush(0.01)
        except hindsight.Error as error:
            problem = str(error)


class PackageTest(programs.ProgramTest):
    def publish_note(self, match: str) -> None:
        with hindsight.Publisher(self.endpoint, max_batch_age=60) as publisher:
            publisher.open_source(match, "alice", "client").write(events.Note(text="hello"))

    def test_every_event_type_comes_back_as_it_was_written(self) -> None:
        self.record()
        ends = (events.SourceStarted, events.SourceStopped)
        bodies = [filled(each) for each in get_args(events.Body) if each not in ends]
        bodies += [events.StateObserved(actor="a", tags=()), events.StateObserved(actor="a"),
                   events.AttributeChanged(actor="a", attribute="b", base=0, min=0)]
        with hindsight.Publisher(self.endpoint) as publisher:
            source = publisher.open_source("m", "alice", "client", profile="strict", labels={"map": "pit"})
            for frame, body in enumerate(bodies):
                source.set_clock(frame, frame / 4)
                source.write(body)
        with hindsight.Subscriber(self.endpoint, follow=False) as subscriber:
            first, *middle, last = events_in(subscriber)
        self.assertEqual(middle, [hindsight.Event(at + 2, at, at / 4, body) for at, body in enumerate(bodies)])
        assert isinstance(first.body, events.SourceStarted)
        self.assertEqual((first.body.profile, first.body.labels), ("strict", {"map": "pit"}))
        self.assertEqual(last.body, events.SourceStopped())

    def test_a_file_is_read_by_the_program(self) -> None:
        with hindsight.Publisher(file=self.directory / "play") as publisher:
            publisher.open_source("m", "alice", "client").write(events.EffectApplied(
                handle=1, actor="hero", effect="cost", origin="predicted", duration=0,
                modifiers=[events.Modifier(attribute="mana", op="multiply", value=0.5)]))
        line = json.loads(programs.hindsight("export", self.directory / "play").splitlines()[1])
        self.assertEqual((line["duration"], line["modifiers"]),
                         (0, [{"attribute": "mana", "op": "multiply", "value": 0.5}]))

    def test_what_a_full_disk_refused_is_written_once_there_is_room(self) -> None:
        with hindsight.Publisher(file=self.directory / "play") as publisher:
            usual = resource.getrlimit(resource.RLIMIT_FSIZE)
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, usual[1]))
            try:
                publisher.open_source("m", "alice", "client")
                expect_failure(publisher, "cannot write to")
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        self.assertEqual(len(programs.hindsight("export", self.directory / "play").splitlines()), 2)

    def test_traits_endings_and_skipped_predictions_reach_the_log(self) -> None:
        self.record()
        with hindsight.Publisher(self.endpoint) as publisher:
            source = publisher.open_source("m", "alice", "client", traits=["cumulative_acks", "acks_answer"])
            source.write(events.PredictionSkipped(actor="hero", what="burn", reason="no key"))
            source.write(events.ActorDestroyed(actor="hero"))
            source.write(events.WorldEnded(reason="travel"))
        trace = programs.hindsight("export", self.directory / "log")
        for fields in ('"traits":["cumulative_acks","acks_answer"]}',
                       '"type":"prediction_skipped","actor":"hero","what":"burn","reason":"no key"}',
                       '"type":"actor_destroyed","actor":"hero"}', '"type":"world_ended","reason":"travel"}'):
            self.assertIn(fields, trace)

    def test_ticks_are_recorded_and_judged(self) -> None:
        with hindsight.Publisher(file=self.directory / "play") as publisher:
            source = publisher.open_source("m", "alice", "client")
            for cooldown in (3, 4):
                source.write(events.TickSimulated(timeline="hero", tick=0, input="null", before=str(2**64 - 1),
                                                  after=json.dumps({"x": 1, "cooldown": cooldown})))
            source.write(events.TickConfirmed(timeline="hero", tick=0))
        report = json.loads(programs.hindsight("verify", self.directory / "play", "--format", "json"))
        self.assertEqual([(each["rule"], each["tick"], each["fields"]) for each in report["findings"]],
                         [("nondeterminism", 0, ["cooldown"])])

    def test_a_mistake_is_raised_where_it_is_made(self) -> None:
        with hindsight.Publisher(file=self.directory / "play") as publisher:
            source = publisher.open_source("m", "alice", "client")
            mistakes: dict[str, events.Body] = {
                "KeyCaughtUp.key: 40000": events.KeyCaughtUp(key=40000),
                "TagsChanged.added: takes a list": events.TagsChanged(actor="a", added="stunned"),
                "TagsChanged.actor: a name": events.TagsChanged(actor=""),
                "finite": events.AttributeChanged(actor="a", attribute="b", base=float("nan")),
                "TickSimulated.input": events.TickSimulated(timeline="t", tick=1, input="", before="1", after="2"),
                "256 KiB": events.Note(text="x" * 300_000),
            }
            for complaint, body in mistakes.items():
                self.assertRaisesRegex(ValueError, complaint, source.write, body)

    def test_a_full_buffer_drops_events_but_never_the_last(self) -> None:
        with hindsight.Publisher(file=self.directory / "play", buffer_bytes=1000) as publisher:
            source = publisher.open_source("m", "alice", "client")
            written = 0
            while publisher.dropped_events == 0:
                source.write(events.Note(text="x" * 2000))
                written += 1
        lines = [json.loads(line) for line in programs.hindsight("export", self.directory / "play").splitlines()]
        self.assertEqual((len(lines), lines[-1]["seq"]), (written + 1, written + 2))

    def test_both_ends_go_on_through_a_restart_of_the_recorder(self) -> None:
        recorder = self.record()
        with hindsight.Subscriber(self.endpoint) as subscriber:
            with hindsight.Publisher(self.endpoint, blocking=True) as publisher:
                source = publisher.open_source("m", "alice", "client")
                publisher.flush(60)
                recorder.kill()
                recorder.wait()
                for _ in range(3000):
                    source.write(events.Note(text="x" * 500))
                self.assertRaisesRegex(hindsight.Error, "nothing answers", publisher.flush, 0.05)
                self.record()
                publisher.flush(60)
            seqs: list[int] = []
            for message in subscriber:
                seqs += [event.seq for event in events_in([message])]
                if len(seqs) >= 3002:
                    break
        self.assertEqual(seqs, list(range(1, 3003)))

    def test_a_publisher_sends_again_only_on_a_new_connection(self) -> None:
        silent: Any = zmq.Context.instance().socket(zmq.ROUTER)
        self.addCleanup(silent.close, 0)
        silent.rcvtimeo = 60_000
        silent.bind(self.endpoint)
        publisher = hindsight.Publisher(silent.last_endpoint.decode())
        publisher.open_source("m", "alice", "client")
        first, second = silent.recv_multipart(), silent.recv_multipart()
        self.assertRaisesRegex(hindsight.Error, "nothing answers", publisher.close, 0)
        self.assertEqual(first[1:], second[1:])
        self.assertNotEqual(first[0], second[0])

    def test_a_refusal_that_may_pass_is_not_left_until_patience_runs_out(self) -> None:
        builder = flatbuffers.Builder(64)
        refusal = build_table(builder, "Refusal", id=1, kind=wire("RefusalKind").RefusalKind.unavailable,
                              reason=builder.CreateString("the disk is full"))
        answer = finish(builder, build_table(builder, "Answer", refused=build_offsets(builder, [refusal])), b"HSAN")
        full: Any = zmq.Context.instance().socket(zmq.ROUTER)
        self.addCleanup(full.close, 0)
        full.rcvtimeo = 60_000
        full.bind(self.endpoint)
        with mock.patch("hindsight._delivery._FIRST_PATIENCE_SECONDS", 3600):
            publisher = hindsight.Publisher(full.last_endpoint.decode())
            publisher.open_source("m", "alice", "client")
            for _ in range(3):
                full.send_multipart([full.recv_multipart()[0], answer])
            self.assertRaisesRegex(hindsight.Error, "the disk is full", publisher.close, 0)

    def test_a_refused_key_is_named_and_gets_in_once_it_is_listed(self) -> None:
        server, own = (programs.hindsight("keygen", "-o", self.directory / name).strip() for name in ("server", "own"))
        (self.directory / "allow").write_text("# Nobody yet.\n")
        self.record("--key", self.directory / "server", "--allow", self.directory / "allow")
        credentials = hindsight.Credentials(server, self.directory / "own")
        with hindsight.Publisher(self.endpoint, credentials=credentials) as publisher:
            publisher.open_source("m", "alice", "client")
            (self.directory / "own").unlink()
            expect_failure(publisher, "refused our key")
            (self.directory / "allow").write_text(f"game {own} publish * *\n")
            publisher.flush(60)

    def test_a_zeromq_with_no_curve_is_named(self) -> None:
        with mock.patch("zmq.has", return_value=False), self.assertRaisesRegex(hindsight.Error, "without CURVE"):
            hindsight.Publisher(credentials=hindsight.Credentials("0" * 40, self.directory / "own"))

    def test_a_host_with_only_an_ipv6_address_is_reached(self) -> None:
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            self.skipTest("this machine has no IPv6")
        self.endpoint = "tcp://[::1]:*"
        self.record()
        # With no brackets it goes to the resolver as a name does, and needs no line in /etc/hosts.
        self.endpoint = self.endpoint.replace("[::1]", "::1")
        self.publish_note("m")
        with hindsight.Subscriber(self.endpoint, follow=False) as subscriber:
            self.assertEqual(len(events_in(subscriber)), 3)

    def test_a_forked_child_never_waits_and_records_nothing(self) -> None:
        with hindsight.Publisher(file=self.directory / "play", blocking=True, buffer_bytes=1000) as publisher:
            source = publisher.open_source("m", "alice", "client")
            if (child := os.fork()) == 0:
                try:
                    signal.alarm(60)  # Ends a child that hangs.
                    for _ in range(100):
                        source.write(events.Note(text="x" * 100))
                    self.assertRaisesRegex(hindsight.Error, "fork", publisher.flush, 3600)
                    publisher.close(3600)
                    os._exit(0)
                finally:
                    os._exit(1)
            self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertEqual(len(programs.hindsight("export", self.directory / "play").splitlines()), 2)

    def test_a_suffix_has_64_bits_and_fits_the_longest_name(self) -> None:
        with hindsight.Publisher(file=self.directory / "play") as publisher:
            self.assertRegex(publisher.open_source("m", "é" * 508, "client").name, "^é{503}~[0-9a-f]{16}$")

    def test_a_name_resumes_and_filters_hold(self) -> None:
        self.record()
        for match in ("m1", "m10"):
            self.publish_note(match)
            with hindsight.Subscriber(self.endpoint, name="n", follow=False) as subscriber:
                self.assertEqual({message.match for message in subscriber}, {match})
                subscriber.acknowledge()
        with hindsight.Subscriber(self.endpoint, matches=["m1"], sources=["alice"], follow=False) as subscriber:
            self.assertEqual({message.match for message in subscriber}, {"m1"})
        self.assertRaisesRegex(hindsight.Error, "past the end", hindsight.Subscriber, self.endpoint, start=99)

    def test_a_group_hands_on_what_a_member_had_not_acknowledged(self) -> None:
        self.record()
        self.publish_note("done")
        with hindsight.Subscriber(self.endpoint, group="g", lease=600) as first:
            events_seen = 0
            while events_seen < 3:
                events_seen += len(events_in(filter(None, [first.next(60)])))
            first.acknowledge()
            self.publish_note("begun")
            unacknowledged = first.next(60)
            second = self.enterContext(hindsight.Subscriber(self.endpoint, group="g"))
            self.assertIsNone(second.next(0))
        assert unacknowledged
        self.assertEqual((unacknowledged.match, second.next(60)), ("begun", unacknowledged))
        self.assertRaisesRegex(hindsight.Error, "made for other", hindsight.Subscriber, self.endpoint, group="g",
                               findings=True)

    def test_a_killed_member_is_replaced(self) -> None:
        self.record()
        self.publish_note("m")
        member = self.start(sys.executable, "-uc", f"""import hindsight, time
member = hindsight.Subscriber({self.endpoint!r}, group="g", lease=0.5)
print(member.next().position)
time.sleep(600)""")
        self.assertEqual(programs.read_line(member), "0")
        member.kill()
        with hindsight.Subscriber(self.endpoint, group="g") as survivor:
            message = survivor.next(60)
            self.assertEqual(message and message.position, 0)

    def test_keys_are_held_to_their_grants(self) -> None:
        server, own = (programs.hindsight("keygen", "-o", self.directory / name).strip() for name in ("server", "own"))
        (self.directory / "allow").write_text(f"game {own} publish,subscribe open *\n")
        self.record("--key", self.directory / "server", "--allow", self.directory / "allow")
        credentials = hindsight.Credentials(server, self.directory / "own")
        with self.assertRaisesRegex(hindsight.Error, "may not publish"):
            with hindsight.Publisher(self.endpoint, credentials=credentials) as publisher:
                for match in ("open", "closed"):
                    publisher.open_source(match, "alice", "client")
        with hindsight.Subscriber(self.endpoint, credentials=credentials, follow=False) as subscriber:
            self.assertEqual({message.match for message in subscriber}, {"open"})

    def test_pip_installs_all_that_it_needs(self) -> None:
        project = shutil.copytree(os.environ["PYTHONPATH"], self.directory / "project")
        target = self.directory / "site"
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps",
                        "--no-build-isolation", "--target", target, project], check=True)
        use = "import hindsight\nwith hindsight.Publisher(file='play') as p: p.open_source('m', 'a', 'server')"
        subprocess.run([sys.executable, "-c", use], cwd=self.directory, env={"PYTHONPATH": str(target)}, check=True)
        self.assertIn("source_stopped", programs.hindsight("export", self.directory / "play"))
        self.assertTrue((target / "hindsight/py.typed").exists())
