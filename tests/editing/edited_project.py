"""One small project with three build systems. Like many real ones, its build files declare less than it reads."""

import re
import subprocess

from tests.support.tree import TOOLS, write

SOURCES = {
    "main.c": '#include <stdio.h>\n#include "shared.h"\nint part(void);\n'
    'int main(void) { printf("%d %d %d %d\\n", part(), SHARED, VERSION, 100); }\n',
    "part.c": "int part(void) { return 200; }\n",
    "shared.h": "#define SHARED 300\n",
    "a.comp": "#include shared.h\n400\n",
    "b.comp": "#include a.comp\n500\n",
    "c.comp": "600\n",
    "VERSION": "700",
    "README": "800\n",
    "data/one.txt": "900\n",
    # It stands for a shader compiler that is asked for no list of the files which it includes.
    "expand.sh": 'sed -n "/^error/q1" "$1" || exit 1\ncd "$(dirname "$1")"\n'
    'while read -r a b; do if [ "$a" = "#include" ]; then cat "./$b"; else echo "$a"; fi; done < "$(basename "$1")"\n',
}
BUILD_FILES = {
    "cmake": {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
project(demo C)
file(READ VERSION version)
file(WRITE ${CMAKE_SOURCE_DIR}/configured.txt ${version})
file(GLOB data data/*.txt)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
add_library(part SHARED part.c)
add_executable(demo main.c)
target_compile_definitions(demo PRIVATE VERSION=${version})
target_link_libraries(demo part)
foreach(name a b c)
  add_custom_command(OUTPUT ${name}.spv DEPENDS ${name}.comp
    COMMAND sh ${CMAKE_SOURCE_DIR}/expand.sh ${CMAKE_SOURCE_DIR}/${name}.comp > ${name}.spv)
  list(APPEND modules ${CMAKE_BINARY_DIR}/${name}.spv)
endforeach()
add_custom_target(shaders ALL DEPENDS ${modules})
install(TARGETS demo part)
install(FILES ${modules} ${data} configured.txt DESTINATION share/demo)
"""
    },
    "meson": {
        "meson.build": """project('demo', 'c')
version = run_command('cat', 'VERSION', check: true).stdout()
part = shared_library('part', 'part.c', install: true)
executable('demo', 'main.c', c_args: '-DVERSION=' + version, link_with: part, install: true)
foreach name : ['a', 'b', 'c']
  custom_target(input: name + '.comp', output: name + '.spv', command: ['sh', files('expand.sh'), '@INPUT@'],
    capture: true, install: true, install_dir: 'share/demo')
endforeach
install_subdir('data', install_dir: 'share/demo')
"""
    },
    "make": {
        "Makefile": """VERSION := $(shell cat VERSION)
all: demo a.spv b.spv c.spv data.all
%.o: %.c
\tcc -fPIC -DVERSION=$(VERSION) -c $<
libpart.so: part.o
\tcc -shared -o $@ $<
demo: main.o | libpart.so
\tcc -o $@ main.o -L. -lpart
%.spv: %.comp
\tsh expand.sh $< > $@.tmp
\tmv $@.tmp $@
data.all: $(wildcard data/*.txt)
\tcat /dev/null $^ > $@
install:
\tinstall -D demo $(DESTDIR)$(PREFIX)/bin/demo
\tinstall -D libpart.so $(DESTDIR)$(PREFIX)/lib/libpart.so
\tinstall -D -m 644 -t $(DESTDIR)$(PREFIX)/share/demo *.spv data.all
\trm c.spv
"""
    },
}
# It fails if an earlier run's test has left its mark in the tree.
TESTS = "tests: [{name: t, vulkan: none, workdir: ., script: 'test ! -e mark; touch mark; demo'}]\n"


class Project:
    def __init__(self, tree, system, name="my prøject", recipe=""):
        self.tree, self.path = tree, tree.path.parent / name
        text = f"name: demo\nuses: {system}\n{TOOLS}{TESTS}{recipe}"
        write(self.path, {**SOURCES, **BUILD_FILES[system], "harness.yaml": text, ".gitignore": "ignored/\n"})
        self.git("init", "-q")
        self.commit()

    def git(self, *words):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.org")
        subprocess.run(["git", *who, *words], cwd=self.path, check=True, capture_output=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "work", "--allow-empty")

    def edit(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def build(self, *words, code=0):
        result = self.tree.build("--logs", self.tree.path / "logs", *words, cwd=self.path, code=code)
        assert result.json.get("ports"), result
        return result


def made(result):
    """The targets that ninja built."""
    lines = re.findall(r"^\[\d+/\d+\] .*?([^/ ]+?)(?: with a custom command.*)?$", result.log(), re.MULTILINE)
    return set(lines)


def outcome(result):
    port = result.port()
    return result.code, (port["failure"] or {}).get("phase"), (port["package"] or {}).get("payload")
