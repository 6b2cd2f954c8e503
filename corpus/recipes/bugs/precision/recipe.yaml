name: precision
version: 1
comment: Results that depend on how exactly a GPU computes

source: [{path: src}]

spirv:
  shaders: [{sources: "*.comp", target: vulkan1.1}]

tests:
  - {name: kernels, runner: kernels, checks: []}
