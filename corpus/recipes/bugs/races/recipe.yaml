name: races
version: 1
comment: Invocations that meet in memory with nothing between them, and barriers that some never reach

source: [{path: src}]

spirv:
  shaders:
    - sources: ["*.comp", draws/*.frag]
      variants: &both {bug: {BUG: 1}, twin: {BUG: 0}}
    - sources: optimized/*.comp
      include: include
      optimize: performance
      variants: *both
    - sources: draws/cover.vert

tests:
  - {name: kernels, runner: kernels, checks: []}
