"""The socket that publishers and subscribers reach a recorder through."""

import itertools
import os
from dataclasses import dataclass
from socket import AF_INET, AF_INET6, SOCK_DGRAM, getaddrinfo, socket as system_socket
from typing import Any

import zmq

DEFAULT_ENDPOINT = "tcp://127.0.0.1:7447"
PROTOCOL_VERSION = 1

_monitor_numbers = itertools.count()


class Error(Exception):
    """The recorder cannot be reached, or refused something."""


@dataclass(frozen=True)
class Credentials:
    """For a recorder that has a key. `hindsight keygen` makes keys. A publisher with a ticket needs none of its own."""

    server_key: str
    secret_key_file: str | os.PathLike[str] | None = None


def _read_secret_key(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        if os.name == "posix" and os.fstat(file.fileno()).st_mode & 0o077:
            raise Error(f"the key file {path} is open to other users; run: chmod 600 {path}")
        return file.read(4096).strip()


def _has_ipv4_route(address: Any) -> bool:
    with system_socket(AF_INET, SOCK_DGRAM) as probe:
        return probe.connect_ex(address) == 0  # For a datagram socket this sends nothing.


def _needs_ipv6(endpoint: str) -> bool:
    """With IPv6 on, ZeroMQ never tries a name's IPv4 address, which is where a recorder listens by default."""
    if "[" in endpoint or not endpoint.startswith("tcp://"):
        return "[" in endpoint
    try:
        host = endpoint.removeprefix("tcp://").rpartition(":")[0]
        addresses = {family: address for family, *_, address in getaddrinfo(host, 1, type=SOCK_DGRAM)}
        return AF_INET6 in addresses and not (AF_INET in addresses and _has_ipv4_route(addresses[AF_INET]))
    except (OSError, ValueError):
        return False


class Connector:
    """Makes sockets to one recorder. It reads the key once, so that a later connection does not need the file."""

    def __init__(self, endpoint: str, credentials: Credentials | None, has_ticket: bool = False) -> None:
        self._endpoint = endpoint
        self._options: dict[str, object] = {"linger": 0, "immediate": True}
        if not credentials:
            if has_ticket:
                raise self._failure("a ticket is only sent encrypted, so it needs the recorder's public key")
            return
        if not credentials.secret_key_file and not has_ticket:
            raise self._failure("a secure connection needs a secret key file or a ticket")
        if not zmq.has("curve"):
            raise self._failure("this ZeroMQ was built without CURVE, so it cannot use keys")
        try:
            key_file = credentials.secret_key_file
            secret = _read_secret_key(key_file) if key_file else zmq.curve_keypair()[1]
            self._options.update(curve_serverkey=credentials.server_key.encode(),
                                 curve_publickey=zmq.curve_public(secret), curve_secretkey=secret)
        except (zmq.ZMQError, OSError, ValueError, Error) as error:
            raise self._failure(error) from None

    def connect(self, events: int = 0) -> Any:
        """The socket's get_monitor_socket() hears of `events`, from the first attempt to connect."""
        socket: Any = zmq.Context.instance().socket(zmq.DEALER)
        monitor = socket.get_monitor_socket(events, f"inproc://hindsight-{next(_monitor_numbers)}") if events else None
        try:
            for option, value in self._options.items():
                setattr(socket, option, value)
            socket.ipv6 = _needs_ipv6(self._endpoint)
            socket.connect(self._endpoint)
        except (zmq.ZMQError, ValueError) as error:
            socket.close()
            if monitor:
                monitor.close()
            raise self._failure(error) from None
        return socket

    def _failure(self, reason: object) -> Error:
        return Error(f"cannot connect to {self._endpoint}: {reason}")


def silence(endpoint: str) -> str:
    return f"nothing answers at {endpoint}: check that it is a recorder, and whether it needs other keys"
