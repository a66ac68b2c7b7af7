"""What a script reads of the release's program, it finds in today's."""

import json
import re
from typing import Any, Callable, Iterator
from urllib.request import urlopen

from releases import NEW, OLD, TRACES, Release, ReleaseTest, Word, json_lines, run


def shape(value: Any, path: str = "") -> Iterator[str]:
    """The path and type of each value in it. A null promises no type, and `counts` has rules for keys."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from shape(member, path if path == ".counts" else f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            yield from shape(item, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'float' if type(value) is int else type(value).__name__}"


def help_pages(release: Release, *command: str) -> Iterator[tuple[tuple[str, ...], str]]:
    page = release(*command, "--help")
    yield command, page
    for name in re.findall(r"^  ([a-z]+)  ", page, re.M):
        yield from help_pages(release, *command, name)


def flags_in(page: str) -> set[str]:
    return {flag for line in re.findall(r"^  (-[\w,-]+)", page, re.M) for flag in line.split(",")}


class Scripts(ReleaseTest):
    def test_every_command_keeps_its_flags(self) -> None:
        pages = dict(help_pages(OLD))
        self.assertIn(("audit", "prove"), pages)
        for command, page in pages.items():
            self.assertEqual(flags_in(page) - flags_in(NEW(*command, "--help")), set(), command)

    def test_json_keeps_its_fields_and_commands_their_exit_status(self) -> None:
        for bug in ("forgotten-undo", "undo-twice"):
            OLD("simulate", "--log", self.log, "--bug", bug)
        match = OLD.events(self.log)[0]["match"]
        point = ["--match", match, "--source", "alice"]
        commands: list[list[Word]] = [
            ["verify"], ["info"], ["explain", *point], ["explain", *point, "--key", "1"],
            ["state", *point, "--frame", "39"], ["state", *point, "--diff", "server"]]
        for command in commands:
            self.assert_same_shape(*command, self.log, "--format", "json")
        for command in (["audit", "attempts", *point], ["audit", "receipts"]):
            self.assert_same_shape(*command, self.log, "--format", "json", parse=json_lines)
        self.assert_same_shape("export", self.log, "--match", match, "--format", "perfetto")

    def test_each_sample_keeps_its_verdict_and_its_findings(self) -> None:
        traces = sorted(TRACES.glob("*.jsonl"))
        self.assertGreater(len(traces), 50)
        for trace in traces:
            with self.subTest(trace.name):
                old, new = self.assert_same_shape("verify", trace, "--format", "json")
                self.assertEqual(new["verdict"], old["verdict"])
                self.assertLessEqual(*({(finding["id"], finding["rule"], finding["severity"])
                                        for finding in report["findings"]} for report in (old, new)))

    def test_exports_are_the_same_but_for_later_columns(self) -> None:
        OLD("simulate", "--log", self.log, "--network", "hostile")
        self.assertEqual(NEW("export", self.log), OLD("export", self.log))
        old, new = (release("export", self.log, "--format", "csv").splitlines() for release in (OLD, NEW))
        self.assertEqual([row[:len(old_row)] for row, old_row in zip(new, old, strict=True)], old)

    def test_metrics_keep_their_names(self) -> None:
        def names(release: Release) -> set[str]:
            endpoint = self.record(release, "--metrics", "127.0.0.1:*")
            release("publish", TRACES / "missing-rollback.jsonl", "--to", endpoint)
            with urlopen(f"{self.recorder.address()}/metrics") as page:
                found = set(re.findall(r"^# TYPE (.*)", page.read().decode(), re.M))
            self.recorder.stop()
            return found

        old = names(OLD)
        self.assertIn("hindsight_events_total counter", old)
        self.assertEqual(old - names(NEW), set())

    def assert_same_shape(self, *arguments: Word, parse: Callable[[str], Any] = json.loads) -> tuple[Any, Any]:
        old, new = (run(release.program, *arguments) for release in (OLD, NEW))
        self.assertEqual((old.returncode, new.returncode), (old.returncode % 2,) * 2, (arguments, old, new.stderr))
        documents = parse(old.stdout), parse(new.stdout)
        self.assertEqual(set(shape(documents[0])) - set(shape(documents[1])), set(), arguments)
        return documents
