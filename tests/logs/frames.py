"""Synthetic logs of each builder and CI service, around the output of one command that failed."""

from collections.abc import Callable

RULE = "-" * 79


def box(title: str) -> str:
    return f"\n+{'-' * 78}+\n| {title:<77}|\n+{'-' * 78}+\n\n"


def travis_command(command: str, output: str, seconds: int = 2) -> str:
    timed = f"travis_time:end:0a1b:start=1,finish=2,duration={seconds}000000000\r\x1b[0K"
    return f"travis_time:start:0a1b\r\x1b[0K$ {command}\n{output}{timed}"


def travis_exit(command: str, status: int) -> str:
    return f'\n\x1b[31;1mThe command "{command}" exited with {status}.\x1b[0m\n'


def gitlab_section(name: str, start: int, end: int, output: str) -> str:
    return f"section_start:{start}:{name}\r\x1b[0K\x1b[36;1mA title\x1b[0;m\n{output}section_end:{end}:{name}\r\x1b[0K"


def dsynth(output: str) -> str:
    return f"{RULE}\n-- Phase: build\n{RULE}\n{output}FAILED 00:00:02\n"


def sbuild(output: str, stage: str = "build") -> str:
    return (
        f"sbuild (Debian sbuild) 0.85.0 (04 January 2023) on host\n{box('Update chroot')}"
        f"{box('Install package build dependencies')}Setting up cmake (3.25.1-1) ...\n{box('Build')}{output}"
        f"{'-' * 80}\nBuild finished at 2026-01-02T03:04:05Z\n{box('Cleanup')}E: Build failure (dpkg-buildpackage died)\n"
        f"{box('Summary')}Build-Time: 21\nFail-Stage: {stage}\nPackage: hello\nStatus: attempted\nVersion: 1.0-1\n"
    )


def github(output: str) -> str:
    return (
        f"##[group]Run ./ci.sh\n##[endgroup]\n{output}##[error]Process completed with exit code 2.\nPost job cleanup.\n"
    )


def gitlab(output: str) -> str:
    return (
        "\x1b[0KRunning with gitlab-runner 17.0.0\n"
        + gitlab_section("get_sources", 100, 103, "Fetching changes...\n")
        + gitlab_section("step_script", 103, 160, f"\x1b[32;1m$ ./ci.sh\x1b[0;m\n{output}")
        + gitlab_section("upload_artifacts_on_failure", 160, 161, "ERROR: No files to upload\n")
        + "\x1b[31;1mERROR: Job failed: exit code 1\n"
    )


def travis(output: str) -> str:
    return (
        "Build language: cpp\n"
        + travis_command("./ci.sh", output, 57)
        + travis_exit("./ci.sh", 2)
        + travis_command("cat test.log", "cat: test.log: No such file or directory\n")
        + "\nDone. Your build exited with 1.\n"
    )


FRAMES: dict[str, Callable[[str], str]] = {frame.__name__: frame for frame in (dsynth, sbuild, github, gitlab, travis)}
