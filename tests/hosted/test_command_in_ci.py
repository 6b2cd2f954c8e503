"""`harness ci run`, as the action's input `command` starts it."""

from harness.cli import output


def test_a_commands_new_race_is_annotated_in_its_shader(project, tmp_path):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(project.path), "GITHUB_STEP_SUMMARY": str(tmp_path / "md")}
    words = ("ci", "--branch=main", "run", "--driver=lavapipe", "--check=races", "--", "./dispatch", "it.spv", "submit")
    (project.path / "good.spv").rename(project.path / "it.spv")
    project.run(*words, env=env)
    (project.path / "race.spv").rename(project.path / "it.spv")
    said = project.run(*words, env=env, code=1).text
    assert said.count("::error ") == 1
    assert "::error file=shaders/last.comp,line=3,title=[new] races" in said
    assert (tmp_path / "md").read_text().count("# Run ") == 2  # one summary for each job
    assert "1 new failure" in (tmp_path / "md").read_text()


def test_progress_holds_no_command_for_githubs_runner(monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    output.progress("a::b\n  ::error::c ##[error]d")
    assert capsys.readouterr().err == "a::b\n  : :error::c ## [error]d\n"
