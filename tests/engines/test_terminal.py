"""What `harness shell` gives to recipe code."""

import fcntl
import os
import pty
import re
import select
import subprocess
import termios

import pytest

from tests.support.hosts import WITH_A_ROOT

pytestmark = pytest.mark.xdist_group("image")


class Terminal:
    """A user's terminal, with one command on it."""

    def __init__(self, place, script, **streams):
        self.ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (31, 97))
        self.settings, self.shown = termios.tcgetattr(self.ours), b""
        self.process = subprocess.Popen(
            place.command(script, terminal=True, interact=True, **streams),
            env=place.env,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)

    def expect(self, pattern):
        while not (found := re.search(pattern, self.shown)):
            assert select.select([self.ours], [], [], 120)[0], self.shown
            try:
                self.shown += os.read(self.ours, 4096)
            except OSError:
                pytest.fail(f"{pattern} is not in {self.shown}")
        return found

    def type(self, keys):
        os.write(self.ours, keys)

    def close(self):
        try:
            return self.process.wait(120), termios.tcgetattr(self.ours) == self.settings
        finally:
            self.process.kill()
            os.close(self.ours)


def test_a_shell_gets_a_terminal_of_its_own(place):
    terminal = Terminal(place, "echo inside $(stat -Lc %d:%i /proc/$$/fd/[012]) end > /dev/tty; exit 7")
    inside = terminal.expect(rb"inside (.*) end")[1].split()
    assert len(inside) == 3
    assert terminal.expect(rb"outside (\S+)\s")[1] not in inside
    assert terminal.close() == (7, True)


def test_keys_signals_and_the_windows_size_reach_the_shell(place):
    terminal = Terminal(place, "PS1='ready> ' exec bash --norc")
    terminal.expect(rb"ready> ")
    terminal.type(b"until stty size | grep '31 97'; do sleep 0.1; done\r")
    terminal.expect(rb"31 97\r+\n")
    termios.tcsetwinsize(terminal.ours, (40, 120))
    terminal.type(b"until stty size | grep '40 120'; do sleep 0.1; done\r")
    terminal.expect(rb"40 120\r+\n")
    terminal.type(b"sh -c 'echo $((6 * 7)); exec sleep 600'\r")
    terminal.expect(rb"42\r+\n")
    terminal.shown = b""
    terminal.type(b"\x03")
    terminal.expect(rb"ready> ")
    terminal.type(b"exit\r")
    assert terminal.close() == (130, True)


def test_a_job_ignores_no_signal_though_its_caller_does(place):
    as_under_nohup = "import signal; [signal.signal(number, signal.SIG_IGN) for number in (1, 2, 3)]"
    assert int(place.run("grep SigIgn /proc/$$/status", first=as_under_nohup).output.split()[1], 16) & 0xFFFF == 0


def test_with_its_output_piped_a_command_has_no_terminal_at_all(place):
    first = "os.dup2(os.open('/dev/null', os.O_WRONLY), 1)"
    look = "{ [ -t 0 ] && echo input; [ -t 2 ] && echo errors; (: > /dev/tty) 2>/dev/null && echo control; } > seen"
    terminal = Terminal(place, f'{look}; echo "saw <$(cat seen)>" >&2', first=first)
    assert terminal.expect(rb"(?s)saw <(.*)>")[1] == b""
    assert terminal.close() == (0, True)


def test_pipes_carry_everything_and_keep_errors_apart(place):
    data = bytes(range(256)) * 20_000
    command = place.command("cat; echo complaint > /dev/stderr; exit 5", interact=True)
    done = subprocess.run(command, env=place.env, input=data, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr, done.stdout == data) == (5, b"complaint\n", True)


def test_a_command_need_not_read_its_input(place):
    command = place.command("exec <&-; sleep 0.2; echo done", interact=True)
    done = subprocess.run(command, env=place.env, input=b"x" * 2_000_000, capture_output=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, b"done\n")


@pytest.mark.parametrize("place", WITH_A_ROOT, indirect=True)
def test_a_reader_that_leaves_is_no_fault_of_the_engine(place):
    command = place.command("yes", interact=True, first="os.dup2((ends := os.pipe())[1], 1); os.close(ends[0])")
    said = subprocess.run(command, env=place.env, input=b"", capture_output=True, timeout=120).stderr
    assert (b"BrokenPipeError" in said, b"HostError" in said) == (True, False)
