name: bounds
version: 1
comment: Indices outside a buffer, a shared array or a local array

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders:
    - sources: ["*.comp", draws/ramp.frag]
      include: include
      variants: &both {bug: {BUG: 1}, twin: {BUG: 0}}
    - sources: optimized/*.comp
      optimize: performance
      variants: *both
    - sources: [program/*.comp, draws/cover.vert, draws/columns.frag]

build: {script: cc -Wall -Werror -o bounds program/main.c -lvulkan}
stage: {script: install -D bounds "$DESTDIR$PREFIX/bin/bounds"}

tests:
  - {name: kernels, runner: kernels, checks: []}
  - {name: program, vulkan: required, checks: [], list: bounds, script: bounds "$@"}
