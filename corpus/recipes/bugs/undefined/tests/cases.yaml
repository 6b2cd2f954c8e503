cases:
  - &empty-mean
    name: empty-mean-bug
    module: empty-mean.bug
    threads: 64
    buffers:
      counts: {shape: 64, make: np.arange(64) % 5}
      sums: {shape: 64, make: counts * np.arange(64)}
      y: {expect: np.arange(64) * (counts > 0)}
  - {<<: *empty-mean, name: empty-mean-twin, module: empty-mean.twin}

  - &rotate
    name: rotate-bug
    module: rotate.bug
    threads: 64
    buffers:
      x: {shape: 64, random: [1, 4000000000]}
      y: {expect: "[(int(word) * 0x100000001 << i % 32 >> 32) % 2**32 for i, word in enumerate(x)]"}
  - {<<: *rotate, name: rotate-twin, module: rotate.twin}

  - &wrap-around
    name: wrap-around-bug
    module: wrap-around.bug
    threads: 64
    push: {shift: 7}
    buffers:
      x: {shape: 64}
      y: {expect: "np.roll(x, 7)"}
  - {<<: *wrap-around, name: wrap-around-twin, module: wrap-around.twin}

  - &quantize
    name: quantize-bug
    module: quantize.bug
    bind: {0: x, 1: y} # the optimizer removes the names
    threads: 64
    buffers:
      x: {shape: 64, make: "np.where(np.arange(64) < 48, np.arange(64) - 8, -1e30)"}
      y: {expect: "np.clip(4 * x, -127, 127).astype(int)"}
  - {<<: *quantize, name: quantize-twin, module: quantize.twin}

  - &squared-error
    name: squared-error-bug
    module: squared-error.bug
    threads: 64
    buffers:
      x: {shape: [64, 4], random: [0, 1]}
      y: {expect: (x - 0.5) ** 2}
    tolerance: {of_largest: 1e-5}
  - {<<: *squared-error, name: squared-error-twin, module: squared-error.twin}

  - &missed-sphere
    name: missed-sphere-bug
    module: missed-sphere.bug
    threads: 64
    buffers:
      x: {shape: 64, make: np.arange(64) / 32}
      hits: {shape: 64, random: [1, 9], expect: hits + (x * x < 0.75)}
  - {<<: *missed-sphere, name: missed-sphere-twin, module: missed-sphere.twin}

  - &decibels
    name: decibels-bug
    module: decibels.bug
    threads: 64
    buffers:
      x: {shape: 64, make: np.arange(64) % 16 * 3}
      y: {expect: "np.log(np.maximum(x, np.exp(-20)))"}
    tolerance: {of_largest: 1e-5}
  - {<<: *decibels, name: decibels-twin, module: decibels.twin}

  - &flat-gradient
    name: flat-gradient-bug
    module: flat-gradient.bug
    threads: 64
    buffers:
      x: {shape: [64, 2], make: "np.stack([np.arange(64) % 8, np.arange(64) // 8], 1)"}
      y: {expect: "np.arctan2(x[:, 1], x[:, 0]) * np.hypot(x[:, 0], x[:, 1])"}
    tolerance: {of_largest: 1e-3}
  - {<<: *flat-gradient, name: flat-gradient-twin, module: flat-gradient.twin}

  - &slope
    name: slope-bug
    vertex: cover
    fragment: slope.bug
    vertices: 3
    images:
      colour: {shape: [16, 16], expect: "np.tile(3 * (np.arange(16) < 7), (16, 1))"}
  - {<<: *slope, name: slope-twin, fragment: slope.twin}

  - &dome
    name: dome-bug
    vertex: cover
    fragment: dome.bug
    vertices: 3
    images:
      height:
        shape: [16, 16]
        expect: "np.sqrt(np.maximum(1 - (((np.indices((16, 16)) + 0.5) / 8 - 1) ** 2).sum(0), 0))"
    tolerance: {absolute: 1e-4}
  - {<<: *dome, name: dome-twin, fragment: dome.twin}
