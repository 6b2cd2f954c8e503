name: undefined
version: 1
comment: Operations whose result Vulkan leaves open

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders:
    - sources: ["*.comp", program/materials.comp, draws/*.frag]
      include: include
      variants: &both {bug: {BUG: 1}, twin: {BUG: 0}}
    - sources: optimized/*.comp
      optimize: performance
      variants: *both
    - sources: draws/cover.vert

build: {script: cc -Wall -Werror -o undefined program/main.c -lvulkan}
stage: {script: install -D undefined "$DESTDIR$PREFIX/bin/undefined"}

tests:
  - {name: kernels, runner: kernels, checks: []}
  - {name: program, vulkan: required, checks: [], list: undefined, script: undefined "$@"}
