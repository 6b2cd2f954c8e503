cases:
  - &mediump-sum
    name: mediump-sum-bug
    module: mediump-sum-bug
    threads: 64
    buffers:
      x: {shape: [64, 64], random: [100, 200]}
      y: {shape: 64, expect: x.mean(1)}
    tolerance: {relative: 1e-4}
  - {<<: *mediump-sum, name: mediump-sum-twin, module: mediump-sum-twin}

  - &mediump-range
    name: mediump-range-bug
    module: mediump-range-bug
    threads: 64
    buffers:
      x: {shape: [64, 2], make: "rng.integers(0, 1024, (64, 2))"}
      y: {shape: 64, expect: "np.hypot(*x.T)"}
    tolerance: {relative: 1e-2}
  - {<<: *mediump-range, name: mediump-range-twin, module: mediump-range-twin}

  - &mediump-integer
    name: mediump-integer-bug
    module: mediump-integer-bug
    threads: 64
    buffers:
      x: {shape: 64, make: np.arange(64) * 16}
      y: {shape: 64, expect: x * 1920}
  - {<<: *mediump-integer, name: mediump-integer-twin, module: mediump-integer-twin}

  - &half-pack
    name: half-pack-bug
    module: half-pack-bug
    threads: 64
    buffers:
      x: {shape: [64, 2], random: [1, 100]}
      y: {shape: 64, expect: "x.astype(np.float16).view(np.uint32).ravel()"}
  - {<<: *half-pack, name: half-pack-twin, module: half-pack-twin}

  - &half-drift
    name: half-drift-bug
    module: half-drift-bug
    threads: 64
    buffers:
      x: {shape: [64, 256], make: "rng.integers(512, 1024, (64, 256)) / 1024"}
      y: {shape: 64, expect: x.sum(1)}
    tolerance: {relative: 1.5e-2}
  - {<<: *half-drift, name: half-drift-twin, module: half-drift-twin}

  - &half-denormal
    name: half-denormal-bug
    module: half-denormal-bug
    threads: 64
    buffers:
      x: {shape: 64, make: "np.arange(1, 65) << 16 | np.arange(1, 65) * 15"}
      y: {shape: 64, expect: "(x >> 16) * (x & 0xffff) * 2.0 ** -24"}
    tolerance: {relative: 1e-6}
  - {<<: *half-denormal, name: half-denormal-twin, module: half-denormal-twin}

  - &quotient-mod
    name: quotient-mod-bug
    module: quotient-mod-bug
    threads: 64
    buffers:
      x: {shape: 64, make: np.arange(64) * 3}
      y: {shape: 64, expect: x % 12}
  - {<<: *quotient-mod, name: quotient-mod-twin, module: quotient-mod-twin}

  - &quotient-ceil
    name: quotient-ceil-bug
    module: quotient-ceil-bug
    threads: 64
    buffers:
      x: {shape: [64, 2], make: "np.stack([np.arange(1, 65) * 105, np.arange(64) % 13 + 3], 1)"}
      y: {shape: 64, expect: "(x[:, 0] + x[:, 1] - 1) // x[:, 1]"}
  - {<<: *quotient-ceil, name: quotient-ceil-twin, module: quotient-ceil-twin}

  - &tanh-gelu
    name: tanh-gelu-bug
    module: tanh-gelu-bug
    threads: 64
    buffers:
      x: {shape: 64, make: "np.linspace(-20, 20, 64)"}
      y: {shape: 64, expect: "0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x ** 3)))"}
    tolerance: {absolute: 1e-3}
  - {<<: *tanh-gelu, name: tanh-gelu-twin, module: tanh-gelu-twin}

  - &half-overflow
    name: half-overflow-bug
    module: half-overflow-bug
    threads: 64
    buffers:
      x: {shape: 64, make: np.arange(64) * 8}
      y: {shape: 64, scratch: true}
      loud: {shape: 64, expect: x * x > 1000}
  - {<<: *half-overflow, name: half-overflow-twin, module: half-overflow-twin}

  - &vignette
    name: vignette-bug
    vertex: cover
    fragment: vignette.bug
    vertices: 3
    images:
      shade: {shape: [16, 16], expect: "np.hypot(*np.indices((16, 16))) / 32"}
    tolerance: {absolute: 1e-2}
  - {<<: *vignette, name: vignette-twin, fragment: vignette.twin}

  - &scroll
    name: scroll-bug
    vertex: cover
    fragment: scroll.bug
    vertices: 3
    push: {seconds: 1500}
    images:
      shade: {shape: [16, 16], expect: "np.indices((16, 16))[1] / 16"}
    tolerance: {absolute: 1e-2}
  - {<<: *scroll, name: scroll-twin, fragment: scroll.twin}
