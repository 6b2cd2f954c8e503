name: subgroups
version: 1
comment: Shaders that work with subgroups of 8, and not with all others

source: [{path: src}]

spirv:
  shaders:
    - {sources: ["*.comp", draws/cover.vert], target: vulkan1.1}
    - {sources: draws/*.frag, target: vulkan1.1, variants: {bug: {BUG: 1}, twin: {BUG: 0}}}

tests:
  - {name: kernels, runner: kernels, checks: [], env: {GALLIVM_PERF: nopt}} # each shader is compiled seven times
