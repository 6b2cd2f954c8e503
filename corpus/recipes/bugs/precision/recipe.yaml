name: precision
version: 1
comment: Results that depend on how exactly a GPU computes

source: [{path: src}]

spirv:
  shaders:
    - {sources: ["*.comp", draws/cover.vert], target: vulkan1.1}
    - {sources: draws/*.frag, target: vulkan1.1, variants: {bug: {BUG: 1}, twin: {BUG: 0}}}

tests:
  - {name: kernels, runner: kernels, checks: []}
