name: subgroups
version: 1
comment: Shaders that work with subgroups of 8, and not with all others

source: [{path: src}]

spirv:
  shaders: [{sources: "*.comp", target: vulkan1.1}]

tests:
  - {name: kernels, runner: kernels, checks: [], env: {GALLIVM_PERF: nopt}} # each shader is compiled seven times
