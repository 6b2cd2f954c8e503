cases: [{name: marks, module: one, groups: 1, buffers: {y: {shape: 1, expect: 1}}}]
