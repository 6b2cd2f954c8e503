"""The check `precision`."""

from ...work import Part, Work

Survey = Part


def vary(work: Work, setting: str) -> Part:
    raise NotImplementedError(setting)
