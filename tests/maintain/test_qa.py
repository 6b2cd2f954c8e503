from tests.support.tree import C

RECIPE = """
build:
  script: |
    echo 'int f(void) { return 0; }' > f.c; echo 'int f(void); int main(void) { return f(); }' > m.c
    cc -shared -fPIC f.c -o libf.so.1 -Wl,-soname,libf.so.1
    cc m.c libf.so.1 -o lost
    cc m.c libf.so.1 -o led -Wl,-rpath,'$ORIGIN/../share'
    cc m.c libf.so.1 -o astray -Wl,-rpath,'$ORIGINAL'
stage:
  script: install -Dt "$DESTDIR$PREFIX/bin" lost led astray; install -Dt "$DESTDIR$PREFIX/share" libf.so.1
"""


def test_a_program_that_would_not_find_its_own_library(tree):
    tree.add("demo/a", C, RECIPE)
    log = tree.build("demo/a", code=1).log()
    assert [line for line in log.splitlines() if line.endswith(("[rpath]", "[libraries]"))] == [
        'Error: bin/astray has the bad RPATH "$ORIGINAL" [rpath]',
        "Warning: bin/lost needs share/libf.so.1, and has no RPATH that leads there [libraries]",
    ]
