"""Whether a test has failed by its pictures, and whether a baseline's line is about those."""

import re

from harness.store.records import TestRecord


def failed_by_pictures(test: TestRecord) -> bool:
    """And by nothing else."""
    wrong = [each.sentence for each in test.pictures if not each.matches]
    return test.status == "Fail" and bool(wrong) and test.message.startswith(wrong[0])


def excuses_pictures(text: str, test: TestRecord) -> bool:
    """The line must name each wrong picture, so that one written for another fault does not hide it.

    Its text is `picture A, picture B`. A name may go on with a colon and the start of what is said of that picture.
    """
    parts = [part.strip() for part in re.split(r", *(?=picture )", text)]
    return all(
        any(part == name or (part.startswith(f"{name}:") and each.sentence.startswith(part)) for part in parts)
        for each in test.pictures
        if not each.matches
        for name in [f"picture {each.name}"]
    )
