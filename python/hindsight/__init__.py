"""Publishes events to a Hindsight recorder, and subscribes to its events and findings."""

from . import events
from ._batch import Event
from ._connection import Credentials, Error
from ._publisher import Publisher, Source
from ._subscriber import Batch, Finding, LetGo, Message, Pruned, Subscriber

__all__ = [
    "Batch", "Credentials", "Error", "Event", "Finding", "LetGo", "Message", "Pruned", "Publisher", "Source",
    "Subscriber", "events",
]
