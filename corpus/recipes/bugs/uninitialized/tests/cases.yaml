cases:
  - &accumulator
    name: accumulator-bug
    module: accumulator.bug
    threads: 128
    push: {width: 5}
    buffers:
      x: {shape: [128, 5], random: [1, 1000]}
      y: {expect: x.sum(1)}
  - {<<: *accumulator, name: accumulator-twin, module: accumulator.twin}

  - &short-window
    name: short-window-bug
    module: short-window.bug
    threads: 64
    push: {n: 64, taps: 20}
    buffers:
      x: {shape: 64, make: np.arange(64) % 7 + 1}
      y: {expect: "np.convolve(x, np.ones(20))[19:]"}
  - {<<: *short-window, name: short-window-twin, module: short-window.twin}

  - &out-parameter
    name: out-parameter-bug
    module: out-parameter.bug
    threads: 64
    push: {biased: 0, bias: 5}
    buffers:
      x: {shape: 64}
      y: {expect: x}
  - {<<: *out-parameter, name: out-parameter-twin, module: out-parameter.twin}

  - &fourth-component
    name: fourth-component-bug
    module: fourth-component.bug
    threads: 64
    push: {channels: 3}
    buffers:
      x: {shape: [64, 3], random: [1, 255]}
      y: {expect: x.sum(1)}
  - {<<: *fourth-component, name: fourth-component-twin, module: fourth-component.twin}

  - &empty-slots
    name: empty-slots-bug
    module: empty-slots.bug
    groups: 1
    push: {members: 10}
    buffers:
      x: {shape: 64, make: 1000 + 3 * np.arange(64)}
      hits: {shape: 64, random: [1, 9], expect: hits + (np.arange(64) < 10)}
  - {<<: *empty-slots, name: empty-slots-twin, module: empty-slots.twin}

  - &ragged-row
    name: ragged-row-bug
    module: ragged-row.bug
    bind: {0: x, 1: y} # the optimizer removes the names
    groups: 1
    buffers:
      x: {shape: 50, make: 100.3 + np.arange(50) % 9}
      y: {expect: "(x[:, None] == x).sum(1)"}
  - {<<: *ragged-row, name: ragged-row-twin, module: ragged-row.twin}

  - &early-exit
    name: early-exit-bug
    vertex: cover
    fragment: early-exit.bug
    vertices: 3
    images:
      colour: {shape: [16, 16, 4], format: rgba8, expect: "np.indices((16, 16, 4))[0] < 12"}
  - {<<: *early-exit, name: early-exit-twin, fragment: early-exit.twin}

  - &fog
    name: fog-bug
    vertex: weather.bug
    fragment: fog
    vertices: 3
    push: {density: 0}
    images:
      shade: {shape: [16, 16], expect: "np.ones((16, 16))"}
  - {<<: *fog, name: fog-twin, vertex: weather.twin}
