"""The errors that users see. Library code raises them; `cli.main` alone turns them into messages and exit codes."""

import errno

from harness.credentials import without_credentials


class HarnessError(Exception):
    """Says what went wrong, and in `hint` what to do next. Both may quote an address, and neither keeps its secret."""

    exit_code = 1

    def __init__(self, message: str, hint: str | None = None) -> None:
        self.message = without_credentials(message)
        self.hint = hint and without_credentials(hint)
        super().__init__(self.message)

    def __str__(self) -> str:
        return f"{self.message}\n  hint: {self.hint}" if self.hint else self.message


class PortError(HarnessError):
    """A port failed: a wrong checksum, a patch that does not apply, a compiler error."""

    exit_code = 1


class InputError(HarnessError):
    """Wrong usage, recipe or input file."""

    exit_code = 2


class HostError(HarnessError):
    """The host could not do it: no engine, no network, no disk space."""

    exit_code = 3


_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "free some space; `harness gc` shrinks the cache"),
    errno.EROFS: "that folder is on a read-only file system: work in a copy, or move the runs with --logs",
    errno.EACCES: "this user may not use that path: change its owner or its mode",
}


def as_harness_error(error: HarnessError | OSError) -> HarnessError:
    if isinstance(error, HarnessError):
        return error
    message = f"{error.filename}: {error.strerror}" if error.filename and error.strerror else error.strerror
    return HostError(message or str(error), _REMEDIES.get(error.errno or 0))
