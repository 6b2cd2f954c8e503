cases:
  - &workgroup-size
    name: workgroup-size-bug
    module: workgroup-size-bug
    threads: [32, 32]
    buffers:
      x: {shape: [32, 32]}
      y: {shape: [32, 32], expect: x.T}
  - {<<: *workgroup-size, name: workgroup-size-twin, module: workgroup-size-twin}

  - &workgroup-depth
    name: workgroup-depth-bug
    module: workgroup-depth
    spec: {0: 128}
    threads: [1, 1, 128]
    buffers:
      x: {shape: 128, random: [0, 1000]}
      y: {shape: 128, expect: x + np.arange(128)}
  - {<<: *workgroup-depth, name: workgroup-depth-twin, spec: {0: 64}}

  - &shared-memory
    name: shared-memory-bug
    module: shared-memory-bug
    threads: 64
    buffers:
      x: {shape: [96, 64], random: [0, 1000]}
      y: {shape: 64, expect: "x.sum(0)[::-1]"}
  - {<<: *shared-memory, name: shared-memory-twin, module: shared-memory-twin}
  - {<<: *shared-memory, name: specialized-tile-bug, module: specialized-tile, spec: {ROWS: 96}}
  - {<<: *shared-memory, name: specialized-tile-twin, module: specialized-tile, spec: {ROWS: 48}}

  - &push-constants
    name: push-constants-bug
    module: push-constants-bug
    threads: 64
    push: {offset: 7, table: np.arange(32) * 3}
    buffers:
      x: {shape: 64, random: [0, 1000]}
      y: {shape: 64, expect: x + np.arange(64) % 16 * 3 + 7}
  - {<<: *push-constants, name: push-constants-twin, module: push-constants-twin, push: {offset: 7, table: np.arange(16) * 3}}

  - &storage-buffers
    name: storage-buffers-bug
    module: storage-buffers-bug
    threads: 64
    buffers:
      x: {shape: 64, random: [100, 1000]}
      mean: {shape: 64, random: [0, 100]}
      scale: {shape: 64, random: [1, 10]}
      bias: {shape: 64, random: [0, 100]}
      y: {shape: 64, expect: (x - mean) * scale + bias}
  - {<<: *storage-buffers, name: storage-buffers-twin, module: storage-buffers-twin}

  - &uniform-range
    name: uniform-range-bug
    module: uniform-range-bug
    threads: 64
    buffers:
      x: {shape: 64, random: [0, 1000]}
      table: {shape: [2048, 4], random: [0, 1000]}
      y: {shape: 64, expect: "x + table[::32, 0]"}
  - {<<: *uniform-range, name: uniform-range-twin, module: uniform-range-twin}
