name: uninitialized
version: 1
comment: Results that depend on device memory, shared memory or a local variable that nothing wrote

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders:
    - sources: "*.comp"
      include: include
      variants: &both {bug: {BUG: 1}, twin: {BUG: 0}}
    - sources: optimized/*.comp
      optimize: performance
      variants: *both
    - sources: program/*.comp

build: {script: cc -Wall -Werror -o uninitialized program/main.c -lvulkan}
stage: {script: install -D uninitialized "$DESTDIR$PREFIX/bin/uninitialized"}

tests:
  - {name: kernels, runner: kernels, checks: []}
  - {name: program, vulkan: required, checks: [], list: uninitialized, script: uninitialized "$@"}
