cases:
  - &ballot-word
    name: ballot-word-bug
    module: ballot-word-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {values: [0], expect: "(x % 2).sum()"}
  - {<<: *ballot-word, name: ballot-word-twin, module: ballot-word-twin}

  - &fixed-leader
    name: fixed-leader-bug
    module: fixed-leader-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {values: [0], expect: "x.sum()"}
  - {<<: *fixed-leader, name: fixed-leader-twin, module: fixed-leader-twin}

  - &short-array
    name: short-array-bug
    module: short-array-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {shape: 4, expect: "x.reshape(-1, 64).sum(1)"}
  - {<<: *short-array, name: short-array-twin, module: short-array-twin}

  - &butterfly
    name: butterfly-bug
    module: butterfly-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {values: [0], expect: "x.sum()"}
  - {<<: *butterfly, name: butterfly-twin, module: butterfly-twin}

  - &dense-index
    name: dense-index-bug
    module: dense-index-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {shape: 256, expect: 3 * x}
  - {<<: *dense-index, name: dense-index-twin, module: dense-index-twin}

  - &second-stage
    name: second-stage-bug
    module: second-stage-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {shape: 4, expect: "x.reshape(-1, 64).sum(1)"}
  - {<<: *second-stage, name: second-stage-twin, module: second-stage-twin}

  - &no-subgroups
    name: no-subgroups-bug
    module: no-subgroups-bug
    threads: 256
    buffers:
      x: {shape: 256, make: "rng.integers(1, 1000, 256)"}
      y: {shape: 256, expect: x + np.arange(256) % 32}
  - {<<: *no-subgroups, name: no-subgroups-twin, module: no-subgroups-twin}

  - &any-light
    name: any-light-bug
    vertex: cover
    fragment: any-light.bug
    vertices: 3
    push: {brightness: 0.5}
    images:
      shade: {shape: [16, 16], expect: "np.full((16, 16), 0.5)"}
  - {<<: *any-light, name: any-light-twin, fragment: any-light.twin}
