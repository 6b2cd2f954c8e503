name: sync
version: 1
comment: Missing barriers, waits, flushes and invalidations

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders: [{sources: "*.comp"}]

build:
  script: cc -Wall -Werror -o sync-bugs sync.c -lvulkan

stage:
  script: install -D sync-bugs "$DESTDIR$PREFIX/bin/sync-bugs"

tests:
  - name: program
    vulkan: required
    checks: []
    list: sync-bugs
    script: sync-bugs "$@"
    batch: 30
