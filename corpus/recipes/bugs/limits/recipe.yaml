name: limits
version: 1
comment: Shaders and programs that need more than Vulkan guarantees

source: [{path: src}]

depends:
  build: [bugs/support, gcc, libc6-dev, libvulkan-dev, cmake, ninja-build, meson, make, autoconf, automake, libtool]

spirv:
  shaders:
    - sources: ["*.comp", draws/cover.vert]
    - {sources: [draws/*.frag, draws/lit.vert], variants: {bug: {BUG: 1}, twin: {BUG: 0}}}

build:
  script: cc -Wall -Werror -o limits-bugs limits.c -lvulkan

stage:
  script: install -D limits-bugs "$DESTDIR$PREFIX/bin/limits-bugs"

tests:
  - {name: kernels, runner: kernels, checks: []}
  - name: program
    vulkan: required
    checks: []
    list: limits-bugs
    script: limits-bugs "$@"
    batch: 20
    no_validation: a program that is tested without the validation layer can go over the driver's own limits too
