"""The socket that publishers and subscribers reach a recorder through."""

import os
from dataclasses import dataclass
from typing import Any

import zmq

DEFAULT_ENDPOINT = "tcp://127.0.0.1:7447"
PROTOCOL_VERSION = 1


class Error(Exception):
    """The recorder cannot be reached, or refused something."""


@dataclass(frozen=True)
class Credentials:
    """For a recorder that has an allow-list. `hindsight keygen` makes keys."""

    server_key: str
    secret_key_file: str | os.PathLike[str]


def _read_secret_key(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        if os.name == "posix" and os.fstat(file.fileno()).st_mode & 0o077:
            raise Error(f"the key file {path} is open to other users; run: chmod 600 {path}")
        return file.read(4096).strip()


def connect(endpoint: str, credentials: Credentials | None) -> Any:
    socket: Any = zmq.Context.instance().socket(zmq.DEALER)
    try:
        socket.linger = 0
        socket.immediate = True
        socket.ipv6 = "[" in endpoint
        if credentials:
            secret = _read_secret_key(credentials.secret_key_file)
            socket.curve_serverkey = credentials.server_key.encode()
            socket.curve_publickey = zmq.curve_public(secret)
            socket.curve_secretkey = secret
        socket.connect(endpoint)
    except (zmq.ZMQError, OSError, ValueError, Error) as error:
        socket.close()
        raise Error(f"cannot connect to {endpoint}: {error}") from None
    return socket


def silence(endpoint: str) -> str:
    return f"nothing answers at {endpoint}: check that it is a recorder, and whether it needs other keys"
