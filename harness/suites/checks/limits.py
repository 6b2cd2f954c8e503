"""The check `limits`. The profile layer shows a smaller device, and the validation layer judges the program by it."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness.engines.protocol import Mount
from harness.guest.protocol.checks import Found, NotChecked
from harness.guest.protocol.tests import Result
from harness.store.files import digest
from harness.suites.checks.profiles.blame import blamed, limits_named, sentence
from harness.suites.checks.profiles.builtin import DEFAULT, builtin
from harness.suites.checks.profiles.model import Profile
from harness.suites.checks.profiles.rules import flat_limits, rules_text
from harness.suites.checks.protocol import Check, Ground, Setup
from harness.suites.running.layers import PROFILE, VALIDATION
from harness.suites.session import Selection

_NAME = "limits"
_FOLDER, _BYTECODE = "/mnt/profile", "/mnt/profile-python"
_HELPER = "HARNESS_PROFILE_HELPER"
# How the `kernels` runner skips a case that is too large for the device.
_TOO_LARGE = re.compile(r"the driver lacks a (\S+) of (\d+); it has \d+")
_COMMANDS = {"maxComputeWorkGroupCount": "vkCmdDispatch", "BufferRange": "vkUpdateDescriptorSets"}


def _profile(selection: Selection) -> Profile:
    return selection.device or builtin()[DEFAULT]


def _setup(ground: Ground) -> Setup:
    from harness.guest.limits import excess  # SPIR-V's tables are too slow to load for every run

    profile, cache = _profile(ground.selection), ground.cache
    files = {"rules": rules_text(profile), excess.LIMITS_FILE: json.dumps(flat_limits(profile))}

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")

    rules = Mount(cache.obtain("vk-layers", digest(files), make), _FOLDER)
    return Setup(
        env={excess.PROFILE: ground.path(rules), _HELPER: ground.helper("limits", _BYTECODE)},
        mounts=(rules, Mount(cache.mutable("instrumented", f"{ground.owner}-limits"), _BYTECODE, writable=True)),
        layers=(VALIDATION,),
    )


def _interpret(selection: Selection, result: Result) -> Result:
    """Each error that is the profile's becomes a finding, with the shader's line where guest/limits has found one."""
    profile, seen = _profile(selection), result.seen
    located = [each for each in seen.found if each.check == _NAME and each.sha256]
    found = [each for each in seen.found if each.check == _NAME and not each.sha256]
    causes = {misuse: blamed(misuse, profile) for misuse in result.misuses}
    judged = [(cause, sentence(misuse)) for misuse, cause in causes.items() if cause]
    skipped = list(_skipped_for(result, profile))
    if result.status == "Skip" and result.reason.startswith("the driver lacks") and (skipped or profile.features):
        result = replace(result, reason=f"under the profile {profile.name}, {result.reason}")
    for cause, message in (*judged, *skipped):
        exact = [replace(each, tentative=False) for each in located if cause in limits_named(each.message, profile)]
        found += exact or [Found(check=_NAME, message=message, variable=cause)]
    named = (replace(each, message=f"under the profile {profile.name}, {each.message}") for each in found)
    seen = replace(seen, found=(*(each for each in seen.found if each.check != _NAME), *dict.fromkeys(named)))
    if result.loaded and not result.validated:
        unjudged = NotChecked(check=_NAME, reason="the validation layer, which judges the limits, did not load")
        seen = replace(seen, not_checked=(*seen.not_checked, unjudged))
    return replace(result, seen=seen, misuses=tuple(misuse for misuse in result.misuses if not causes[misuse]))


def _skipped_for(result: Result, profile: Profile) -> Iterator[tuple[str, str]]:
    """A case that the profile would take, and only the driver cannot, stays a skip."""
    if result.status == "Skip" and (skip := _TOO_LARGE.search(result.reason)):
        limit, amount = skip[1], int(skip[2])
        if amount > (most := flat_limits(profile).get(limit, amount)):
            command = next((name for word, name in _COMMANDS.items() if word in limit), "vkCreateComputePipelines")
            yield limit.partition("[")[0], f"{command}: the case needs {amount}, and {limit} is {most}"


CHECK = Check(layer=PROFILE, setup=_setup, interpret=_interpret)
