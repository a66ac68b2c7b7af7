"""A cluster is upgraded as docs/cluster.md says, while it takes batches."""

import json
import shutil

from releases import ANY_PORT, NEW, OLD, TRACES, Release, ReleaseTest, Service, json_lines, wait_until


class Cluster(ReleaseTest):
    def setUp(self) -> None:
        super().setUp()
        self.start(shutil.which("nats-server") or "/usr/sbin/nats-server", "--addr", "127.0.0.1", "--port", "-1",
                   "--jetstream", "--store_dir", self.folder / "nats", "--ports_file_dir", self.folder)
        wait_until(lambda: any(file.stat().st_size for file in self.folder.glob("*.ports")))
        self.nats = ("--nats", json.loads(next(self.folder.glob("*.ports")).read_text())["nats"][0])
        self.matches: set[str] = set()

    def gateway(self, release: Release) -> str:
        return self.start(release.program, "cluster", "gateway", *self.nats, "--listen", ANY_PORT, "--partitions",
                          "1", "--replicas", "1").address()

    def worker(self, release: Release) -> tuple[Service, str]:
        worker = self.start(release.program, "cluster", "worker", *self.nats, "--partition", "0", "--log", self.log)
        return worker, worker.address()

    def play(self, match: str, gateway: str, worker: str) -> None:
        OLD("publish", TRACES / "missing-rollback.jsonl", "--as-match", match, "--to", gateway)
        self.matches.add(match)
        wait_until(lambda: {event["match"] for event in json_lines(OLD("subscribe", worker, "--no-follow"))}
                   == self.matches)

    def test_gateways_and_workers_of_both_share_its_stream(self) -> None:
        old_gateway = self.gateway(OLD)
        new_gateway = self.gateway(NEW)
        worker, endpoint = self.worker(OLD)
        self.play("old to old", old_gateway, endpoint)
        self.play("new to old", new_gateway, endpoint)
        worker.stop()
        checkpoint = self.folder / "checkpoint"
        checkpoint.write_text(OLD("audit", "checkpoint", self.log))

        worker, endpoint = self.worker(NEW)
        self.play("old to new", old_gateway, endpoint)
        worker.stop()
        NEW("audit", "verify", self.log, "--checkpoint", checkpoint)

        shutil.rmtree(self.log)
        worker, endpoint = self.worker(NEW)
        self.play("new to rebuilt", new_gateway, endpoint)
        NEW("audit", "verify", self.log, "--checkpoint", checkpoint)
