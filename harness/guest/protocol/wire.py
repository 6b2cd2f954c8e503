"""How every message travels.

A guest program gets one request, as a JSON file. It answers with events, each a line of its output that starts with
`MARK`, and closes with `Finished` or `Refused`. Whatever else it prints is only text for people. Requests and events
are frozen dataclasses; an event names its class under the key `event`.
"""

import dataclasses
import functools
import json
import sys
import threading
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

MARK = "\x1e"  # as in RFC 7464; no JSON text holds it
T = TypeVar("T")
_printing = threading.Lock()


@dataclass(frozen=True)
class Finished:
    """The program has done all that it was asked. Without this, its answers are not known to be whole."""


@dataclass(frozen=True)
class Refused:
    message: str


class Refusal(Exception):
    """The request as a whole cannot be carried out. Raised in the guest, it is raised again on the host."""


def line_of(event: Any) -> str:
    return MARK + json.dumps({"event": type(event).__name__, **dataclasses.asdict(event)}) + "\n"


def emit(event: object) -> None:
    line = line_of(event)
    with _printing:
        sys.stdout.write(line)
        sys.stdout.flush()


def read_request(kind: type[T], path: str) -> T:
    return build(kind, json.loads(Path(path).read_bytes()))


def serve(kind: type[T], answer: Callable[[T], object]) -> None:
    """The whole of a guest program, whose first argument is the file of its request."""
    try:
        answer(read_request(kind, sys.argv[1]))
    except Refusal as refusal:
        emit(Refused(str(refusal)))
    else:
        emit(Finished())


_field_types = functools.cache(typing.get_type_hints)


def build(kind: type[T], value: Any) -> T:
    """The typed form of a JSON value. The jail has only the standard library; the host checks events with msgspec."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if dataclasses.is_dataclass(kind):
        fields = _field_types(kind)
        value = kind(**{name: build(fields[name], part) for name, part in value.items()})
    elif origin in (types.UnionType, typing.Union) and value is not None:
        value = build(arguments[0], value)  # a union is of one type and None
    elif origin in (tuple, list):
        value = origin(build(arguments[0], item) for item in value)
    elif origin is dict:
        value = {key: build(arguments[1], item) for key, item in value.items()}
    return typing.cast(T, value)
