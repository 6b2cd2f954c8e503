"""A recipe that has only some of the edits between two others. It works on YAML's nodes, so all keeps its spelling."""

import difflib
from collections.abc import Callable, Iterator
from typing import NamedTuple

import yaml

from harness.credentials import without_credentials
from harness.recipe.yaml_loader import Loader
from harness.runs.wording import shorten

Place = tuple[str, ...]
_MAP, _SEQ, _TEXT = (f"tag:yaml.org,2002:{kind}" for kind in ("map", "seq", "str"))
_LONGEST = 200


class Edit(NamedTuple):
    place: Place  # keys, the names of suites, and [N] for an item of another list
    old: yaml.Node | None
    new: yaml.Node | None

    @property
    def name(self) -> str:
        return ".".join(step for step in self.place if not step.startswith("["))

    @property
    def shown(self) -> tuple[str, str]:
        """Of a script, only the lines that differ."""
        old, new = (_text(node).strip().split("\n") for node in (self.old, self.new))
        parts = [each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
        gone = "; ".join(line.strip() for _, start, end, _, _ in parts for line in old[start:end])
        come = "; ".join(line.strip() for _, _, _, start, end in parts for line in new[start:end])
        return shorten(without_credentials(gone), _LONGEST), shorten(without_credentials(come), _LONGEST)


def edits_between(old: str, new: str) -> list[Edit]:
    found: list[Edit] = []

    def note(edit: Edit) -> bool:
        found.append(edit)
        return False

    mixed(old, new, note)
    return found


def mixed(old: str, new: str, takes: Callable[[Edit], bool]) -> yaml.MappingNode:
    root = _merged((), yaml.compose(old, Loader), yaml.compose(new, Loader), takes)
    assert isinstance(root, yaml.MappingNode)
    return root


def as_text(root: yaml.Node) -> str:
    return str(yaml.serialize(root, allow_unicode=True))


def with_source(root: yaml.MappingNode, index: int, keys: dict[str, str]) -> None:
    """Put an entry with these keys in the place of one of the recipe's sources."""
    for number, (key, value) in enumerate(root.value):
        if key.value == "source":
            entries = list(value.value) if isinstance(value, yaml.SequenceNode) else [value]
            pairs = [(yaml.ScalarNode(_TEXT, name), yaml.ScalarNode(_TEXT, text)) for name, text in keys.items()]
            entries[index] = yaml.MappingNode(_MAP, pairs)
            root.value[number] = (key, yaml.SequenceNode(_SEQ, entries))


def _plain(node: yaml.Node | None) -> object:
    if isinstance(node, yaml.MappingNode):
        return ("keys", *((_plain(key), _plain(value)) for key, value in node.value))
    if isinstance(node, yaml.SequenceNode):
        return ("list", *map(_plain, node.value))
    return node and node.value


def _text(node: yaml.Node | None) -> str:
    if isinstance(node, yaml.MappingNode):
        return "{" + ", ".join(f"{_text(key)}: {_text(value)}" for key, value in node.value) + "}"
    if isinstance(node, yaml.SequenceNode):
        return "[" + ", ".join(map(_text, node.value)) + "]"
    return node.value if node else ""


def _merged(
    place: Place, old: yaml.Node | None, new: yaml.Node | None, takes: Callable[[Edit], bool]
) -> yaml.Node | None:
    if place and _plain(old) == _plain(new):
        return old
    kinds = {type(node) for node in (old, new) if node}
    # A section that is new as a whole is still several edits. An entry, such as an option or a suite, is one.
    divisible = (old and new) or len(place) == 1 or place[-1] in ("args", "env") or place[-2] == "depends"
    if divisible and kinds == {yaml.MappingNode}:
        before, after = ({key.value: value for key, value in node.value} if node else {} for node in (old, new))
        keys = {key.value: key for node in filter(None, (old, new)) for key, _ in node.value}
        values = {name: _merged((*place, name), before.get(name), after.get(name), takes) for name in keys}
        kept = [(keys[name], value) for name, value in values.items() if value]
        return yaml.MappingNode(_MAP, kept) if kept or (old and new) else None
    if divisible and kinds == {yaml.SequenceNode}:
        items = [_merged((*place, step), one, other, takes) for step, one, other in _aligned(place, old, new)]
        return yaml.SequenceNode(_SEQ, list(filter(None, items))) if any(items) or (old and new) else None
    return new if takes(Edit(place, old, new)) else old


def _aligned(
    place: Place, old: yaml.Node | None, new: yaml.Node | None
) -> Iterator[tuple[str, yaml.Node | None, yaml.Node | None]]:
    """The items of two lists side by side. Suites go by their names."""
    before, after = (list(node.value) if node else [] for node in (old, new))
    if place == ("tests",):
        named = [{_name(node): node for node in side} for side in (before, after)]
        yield from ((name, named[0].get(name), named[1].get(name)) for name in named[1] | named[0])
        return
    if place == ("source",) and len(before) == len(after):
        yield from ((f"[{number}]", *pair) for number, pair in enumerate(zip(before, after, strict=True), 1))
        return
    matcher, number = difflib.SequenceMatcher(None, list(map(_plain, before)), list(map(_plain, after)), False), 0
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        gone, come = before[start:end], after[new_start:new_end]
        alone = [*((node, None) for node in gone), *((None, node) for node in come)]
        for one, other in zip(gone, come, strict=True) if len(gone) == len(come) else alone:
            yield f"[{(number := number + 1)}]", one, other


def _name(suite: yaml.Node) -> str:
    pairs = suite.value if isinstance(suite, yaml.MappingNode) else ()
    return next((_text(value) for key, value in pairs if key.value == "name"), _text(suite))
