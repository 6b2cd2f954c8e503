"""A profile as the profile layer reads it; see guest/layers/profile/rules.c."""

from collections.abc import Iterator

from harness.suites.checks.profiles.model import Number, Profile
from harness.suites.checks.profiles.registry import Feature, providers, registry
from harness.suites.checks.profiles.values import parts_of, rules_of

_SIGNS = {"most": "<", "least": ">", "mask": "&"}
_FLOAT_UNITS = 65536


def hidden_features(profile: Profile) -> list[Feature]:
    """Those that it lacks, and those in the structures of the versions and extensions that it lacks."""
    offered = providers(profile.api_version, profile.extensions)
    present = {each.name for each in registry().features} if profile.features is None else set(profile.features)
    return [each for each in registry().features if each.name not in present or offered.isdisjoint(each.providers)]


def flat_limits(profile: Profile) -> dict[str, Number]:
    """A limit with several numbers as NAME[0], NAME[1] and so on."""
    return {
        f"{name}[{index}]" if isinstance(value, tuple) else name: part
        for name, value in profile.limits.items()
        for index, part in enumerate(parts_of(value))
    }


def rules_text(profile: Profile) -> str:
    return "".join(" ".join(map(str, words)) + "\n" for words in _rules(profile))


def _rules(profile: Profile) -> Iterator[tuple[object, ...]]:
    yield "version", *profile.api_version
    for limit in registry().limits:
        if limit.name in profile.limits:
            width, units = 8 if limit.type == "Q" else 4, _FLOAT_UNITS if limit.type == "f" else 1
            for index, (rule, part) in enumerate(
                zip(rules_of(limit), parts_of(profile.limits[limit.name]), strict=True)
            ):
                yield (
                    "limit",
                    limit.structure,
                    limit.offset + index * width,
                    limit.type,
                    _SIGNS[rule],
                    int(part * units),
                )
    yield from (("hide", each.structure, each.offset, each.name) for each in hidden_features(profile))
    if profile.extensions is not None:
        yield ("extensions",)
        yield from (("extension", name) for name in profile.extensions if name.isidentifier() and len(name) < 256)
    yield from (("format", *row) for row in profile.formats or ())
    memory = profile.memory
    yield "memory", int(memory.separate), memory.device_heap or 0, memory.host_heap or 0, memory.window
    yield ("end",)
