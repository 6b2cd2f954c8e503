"""What a record keeps of a command and its output."""

import shlex

import pytest

from harness.suites.hosted.program import name_of
from harness.suites.hosted.secrets import Secrets


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("app --api-key abc --frames 3", "app --api-key *** --frames 3"),
        ("app --hf_token=abc", "app --hf_token=***"),
        ("env DB_PASSWORD=abc app", "env DB_PASSWORD=*** app"),
        ("""sh -c 'app --token "a b"; app --token $T'""", """sh -c 'app --token "***"; app --token $T'"""),
        ("curl -H 'Authorization: Bearer abc'", "curl -H 'Authorization: Bearer ***'"),
        ("""app "it's hunter2" """, "app $MY_KEY_2"),
        ("app https://me:abc@example.org/a", "app https://example.org/a"),
        ("app --max-tokens 5 --sort-key name --token --verbose", None),
    ],
)
def test_a_tests_name_lacks_the_commands_secrets(monkeypatch, command, name):
    monkeypatch.setenv("MY_KEY_2", "it's hunter2")
    assert shlex.split(name_of(shlex.split(command))) == shlex.split(name or command)


def test_output_lacks_those_of_the_command_and_each_line_of_a_variables(monkeypatch):
    monkeypatch.setenv("DEPLOY_KEY", "first-line\r\nsecond-line\r\n")
    monkeypatch.setenv("TOKENIZER", "sentencepiece")
    said = Secrets(["app", "--password", "hunter2hunter2"]).text("hunter2hunter2 second-line sentencepiece")
    assert said == "*** $DEPLOY_KEY sentencepiece"
