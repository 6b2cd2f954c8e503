"""A port in which more than 30 inputs change between two runs, with no effect unless a test plants one."""

import math


def adding(name, text):
    return f"--- /dev/null\n+++ {name}\n@@ -0,0 +1 @@\n{'+' + text}\n"


def noisy_port(tree, night, *, check="true", build="true", more="", files=(), patches=(), tests=""):
    """`night` is "old" or "new". Each changed input leaves a word in the installed file, which `check` can read as $1."""
    recipe = f"""
env: {{{", ".join(f"WORD{n}: env{n}-{night}" for n in range(4))}}}
options: {{LOUD: {{default: {night == "new"}}}}}
build:
  script: |
    cat *.txt > out; echo $WORD0 $WORD1 $WORD2 $WORD3 loud-$OPTION_LOUD >> out
    {build}
stage: {{script: 'install -D -m 644 out "$DESTDIR$PREFIX/share/a/out"'}}
tests:
  - {{name: sum, script: 'sh $TESTSDIR/check.sh ${{ROOT:-}}$PREFIX/share/a/out'}}
{tests}{more}"""
    own = {f"src/file{n}.txt": f"file{n}-{night}\n" for n in range(8)}
    own |= {f"tests/data{n}": f"data{n}-{night}\n" for n in range(8)} | {"tests/check.sh": check}
    added = {f"patch-{n:02}": adding(f"patch{n}.txt", f"patch{n}-{night}") for n in range(10)}
    return tree.add("demo/a", recipe, files=own | dict(files), patches=added | dict(patches))


def unless(*words):
    """A check that fails if the installed file has all of these."""
    return " && ".join(f'grep -qw {word} "$1"' for word in words) + ' && { echo "wrong sum"; exit 1; }; true'


def named(bisection):
    return sorted((cause.kind, cause.name) for cause in bisection.cause)


def within_budget(trials, changed):
    return changed >= 30 and trials <= 2 * math.log2(changed) + 4


def nights(workspace, tree, old=(), new=(), **both):
    noisy_port(tree, "old", **both | dict(old))
    good = workspace.build()
    noisy_port(tree, "new", **both | dict(new))
    return good, workspace.build()
