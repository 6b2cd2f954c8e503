name: uninitialized
version: 1
comment: Results that depend on device memory, shared memory or a local variable that nothing wrote

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders:
    - sources: ["*.comp", draws/early-exit.frag, draws/weather.vert]
      include: include
      variants: &both {bug: {BUG: 1}, twin: {BUG: 0}}
    - sources: optimized/*.comp
      optimize: performance
      variants: *both
    - sources: [program/*.comp, draws/cover.vert, draws/fog.frag, draws/badge.frag, draws/show.frag]

build:
  script: cc -Wall -Werror -o uninitialized program/main.c -lvulkan && cc -Wall -Werror -o textures draws/main.c -lvulkan
stage: {script: install -D -t "$DESTDIR$PREFIX/bin" uninitialized textures}

tests:
  - {name: kernels, runner: kernels, checks: []}
  - {name: program, vulkan: required, checks: [], list: uninitialized, script: uninitialized "$@"}
  - {name: draws, vulkan: required, checks: [], list: textures, script: textures "$@", batch: 4}
