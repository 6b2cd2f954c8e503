"""Standard error, whose reader may go away at any moment, as `head` does."""

import os
import re
import sys
from typing import TextIO


def silence(stream: TextIO) -> None:
    """Send all that is still to come for a stream nowhere."""
    os.dup2(nowhere := os.open(os.devnull, os.O_WRONLY), stream.fileno())
    os.close(nowhere)


def tell_progress(text: str) -> None:
    """It may quote a recipe or a test's name. GitHub's runner obeys `::` at a line's start, and `##[` anywhere."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        text = re.sub(r"(?m)^(\s*:):", r"\1 :", text).replace("##[", "## [")
    tell_as_it_is(text)


def tell_as_it_is(line: str) -> None:
    """If nobody listens any more, the command is interrupted, as SIGPIPE would have it. That is no port's fault."""
    try:
        sys.stderr.write(line + "\n")
        sys.stderr.flush()
    except OSError:
        silence(sys.stderr)
        raise KeyboardInterrupt from None
