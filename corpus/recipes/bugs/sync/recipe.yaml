name: sync
version: 1
comment: Missing barriers, waits, flushes and invalidations

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders: [{sources: ["*.comp", draws/*.vert, draws/*.frag]}]

build:
  script: cc -Wall -Werror -o sync-bugs sync.c -lvulkan && cc -Wall -Werror -o sync-draws draws/main.c -lvulkan

stage:
  script: install -D -t "$DESTDIR$PREFIX/bin" sync-bugs sync-draws

tests:
  - name: program
    vulkan: required
    checks: []
    list: sync-bugs
    script: sync-bugs "$@"
    batch: 30
  - {name: draws, vulkan: required, checks: [], list: sync-draws, script: sync-draws "$@", batch: 30}
