"""Tickets as a matchmaker makes them, with another library, from the Python package and from a real browser."""

import base64
import hmac
import http.server
import json
import os
import queue
import shutil
import subprocess
import threading
import time
from typing import Any

import hindsight
import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

import programs

PAGE = """<script type="module">
const told = await fetch(%s, {
  method: "POST",
  headers: { Authorization: "Bearer " + %s },
  body: JSON.stringify({ match: "m", source: "alice", seq: 1, type: "note", text: location.hostname }),
}).then((response) => response.status, () => "blocked");
await fetch("/told/" + told);
</script>"""


def claims(**changes: Any) -> dict[str, Any]:
    usual = {"sub": "player-7", "match": "m", "source": "alice", "role": "client", "exp": time.time() + 600}
    return {name: value for name, value in (usual | changes).items() if value is not None}


def public_pem(key: Any) -> bytes:
    return bytes(key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo))


class TicketTest(programs.ProgramTest):
    elliptic = ec.generate_private_key(ec.SECP256R1())
    rsa = rsa.generate_private_key(65537, 2048)

    def record_by_ticket(self, *flags: str) -> subprocess.Popen[str]:
        self.server_key = programs.hindsight("keygen", "-o", self.directory / "recorder").strip()
        (self.directory / "keys").write_bytes(public_pem(self.elliptic) + public_pem(self.rsa))
        return self.record("--key", self.directory / "recorder", "--ticket-keys", self.directory / "keys", *flags)

    def publish(self, ticket: str) -> None:
        credentials = hindsight.Credentials(self.server_key)
        with hindsight.Publisher(self.endpoint, credentials=credentials, ticket=ticket) as publisher:
            publisher.open_source("m", "alice", "client")

    def test_either_algorithm_admits_a_player(self) -> None:
        self.record_by_ticket()
        self.publish(jwt.encode(claims(nbf=time.time() + 20, level=3), self.elliptic, "ES256", {"kid": "march"}))
        self.publish(jwt.encode(claims(aud=["game", "hindsight"]), self.rsa, "RS256"))
        self.assertEqual(programs.hindsight("export", self.directory / "log").count("source_stopped"), 2)
        self.assertIn("player-7", programs.hindsight("audit", "receipts", self.directory / "log"))

    def test_another_algorithm_is_refused(self) -> None:
        self.record_by_ticket()
        # Anyone could make this one, since its secret is the public key.
        content = jwt.encode(claims(), "secret", "HS256").rpartition(".")[0]
        digest = hmac.digest(public_pem(self.elliptic), content.encode(), "sha256")
        confused = content + "." + base64.urlsafe_b64encode(digest).decode().rstrip("=")
        for ticket, reason in [(confused, 'algorithm is "HS256"'),
                               (jwt.encode(claims(), "", "none"), 'algorithm is "none"'),
                               (jwt.encode(claims(), self.rsa, "RS512"), 'algorithm is "RS512"'),
                               (jwt.encode(claims(), self.rsa, "PS256"), "PS256|ES256 or RS256"),
                               (jwt.encode(claims(), ed25519.Ed25519PrivateKey.generate(), "EdDSA"), "E(dDSA|S256)"),
                               (jwt.encode(claims(), self.rsa, "RS256", {"crit": ["x"]}), "crit")]:
            with self.subTest(reason):
                self.assertRaisesRegex(hindsight.Error, reason, self.publish, ticket)

    def test_a_wrong_claim_is_named(self) -> None:
        self.record_by_ticket()
        changes: list[tuple[dict[str, Any], str]] = [
            ({"exp": time.time() - 1}, "expired at"), ({"exp": None}, '"exp"'), ({"exp": time.time() * 1e3}, '"exp"'),
            ({"nbf": time.time() + 300}, "not good before"), ({"aud": "shop"}, '"aud"'), ({"sub": None}, '"sub"'),
            ({"sub": "a\r\nb"}, "control character"), ({"match": 7}, '"match"'), ({"role": "admin"}, '"role"'),
            ({"match": "other"}, 'in match "other"')]
        for change, reason in changes:
            with self.subTest(change):
                ticket = jwt.encode(claims(**change), self.elliptic, "ES256")
                self.assertRaisesRegex(hindsight.Error, reason, self.publish, ticket)

    def test_our_command_makes_a_standard_one(self) -> None:
        key = self.directory / "matchmaker"
        public = programs.hindsight("ticket", "keygen", "-o", key)
        ticket = programs.hindsight("ticket", "sign", "--key", key, "--match", "m", "--source", "s", "--role", "server")
        read = jwt.decode(ticket.strip(), public, ["ES256"], audience="hindsight")
        self.assertEqual([read[name] for name in ("sub", "match", "source", "role")], ["s", "m", "s", "server"])

    def test_none_is_sent_in_the_clear(self) -> None:
        self.assertRaisesRegex(hindsight.Error, "only sent encrypted", hindsight.Publisher, ticket="a.b.c")

    def test_a_browser_posts_only_from_a_listed_origin(self) -> None:
        told: queue.Queue[str] = queue.Queue()

        class Site(http.server.BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                if self.path.startswith("/told/"):
                    told.put(self.path.removeprefix("/told/"))
                else:
                    self.wfile.write(page.encode())

            def log_message(self, *_: Any) -> None:
                pass

        site = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Site))
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        recorder = self.record_by_ticket("--http", "127.0.0.1:*", "--http-origin",
                                         f"http://127.0.0.1:{site.server_port}")
        url = programs.read_line(recorder).removeprefix("http on ") + "/v1/events"
        page = PAGE % (json.dumps(url), json.dumps(jwt.encode(claims(), self.elliptic, "ES256")))
        browser = os.environ.get("CHROMIUM") or shutil.which("chromium") or "chromium"
        for host, outcome in (("localhost", "blocked"), ("127.0.0.1", "200")):
            subprocess.run([browser, "--headless", "--disable-gpu", "--disable-background-networking",
                            "--disable-component-update", "--no-first-run", f"--user-data-dir={self.directory / host}",
                            *(["--no-sandbox"] if os.geteuid() == 0 else []), "--virtual-time-budget=60000",
                            "--dump-dom", f"http://{host}:{site.server_port}/"],
                           capture_output=True, check=True, timeout=120)
            self.assertEqual(told.get(timeout=60), outcome)
        self.assertEqual(json.loads(programs.hindsight("export", self.directory / "log"))["text"], "127.0.0.1")
