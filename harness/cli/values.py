"""The types of flags' values. Each raises the error that argparse reports beside the flag's name."""

import re
from argparse import ArgumentTypeError

from harness.recipe.yaml_loader import BOOLEANS
from harness.store.sizes import parse_size


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f'"{text}" is not a whole number above 0')
    return int(text)


def seconds(text: str) -> float:
    if not re.fullmatch(r"\d+(\.\d+)?", text) or not float(text):
        raise ArgumentTypeError(f'"{text}" is not a number of seconds above 0')
    return float(text)


def size(text: str) -> int:
    if (number := parse_size(text)) is None:
        raise ArgumentTypeError(f'"{text}" is not a size such as 500M or 20G')
    return number


def shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError(f'"{text}" is not I/N with I from 1 to N')
    return int(match[1]), int(match[2])


def option(text: str) -> tuple[str, bool]:
    name, _, value = text.partition("=")
    if not name or value.lower() not in BOOLEANS:
        raise ArgumentTypeError(f'"{text}" is not NAME=ON or NAME=OFF')
    return name, BOOLEANS[value.lower()]
