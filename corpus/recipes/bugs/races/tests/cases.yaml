cases:
  - &neighbour
    name: neighbour-bug
    module: neighbour.bug
    threads: 1024
    buffers:
      x: {shape: [8, 128], make: "np.arange(1024).reshape(8, 128) ** 2"}
      y: {expect: "np.diff(x, prepend=0)"}
  - {<<: *neighbour, name: neighbour-twin, module: neighbour.twin}

  - &lockstep
    name: lockstep-bug
    module: lockstep.bug
    groups: 4
    buffers:
      x: {shape: [4, 64], random: [1, 1000]}
      y: {expect: x.sum(1)}
  - {<<: *lockstep, name: lockstep-twin, module: lockstep.twin}

  - &reused-tile
    name: reused-tile-bug
    module: reused-tile.bug
    groups: 1
    push: {rows: 4}
    buffers:
      x: {shape: [4, 128], random: [1, 1000]}
      y: {expect: "x.sum(0)[::-1].cumsum()[::-1]"}
  - {<<: *reused-tile, name: reused-tile-twin, module: reused-tile.twin}

  - &histogram
    name: histogram-bug
    module: histogram.bug
    groups: 1
    buffers:
      x: {shape: 128, make: np.arange(128) % 13}
      y: {expect: "np.bincount(x, minlength=16)"}
  - {<<: *histogram, name: histogram-twin, module: histogram.twin}

  - &broadcast
    name: broadcast-bug
    module: broadcast.bug
    bind: {0: x, 1: y} # the optimizer removes the names
    groups: 2
    buffers:
      x: {shape: [2, 128], random: [1, 1000]}
      y: {expect: "x * x.sum(1, keepdims=True)"}
  - {<<: *broadcast, name: broadcast-twin, module: broadcast.twin}

  - &staged
    name: staged-bug
    module: staged.bug
    groups: 1
    buffers:
      x: {shape: 128, random: [1, 1000]}
      squares: {expect: x * x}
      y: {expect: "(x * x)[:64].repeat(2) + 1"}
  - {<<: *staged, name: staged-twin, module: staged.twin}

  - &packed-halves
    name: packed-halves-bug
    module: packed-halves.bug
    groups: 1
    buffers:
      x: {shape: [2, 64], make: "np.arange(1, 129).reshape(2, 64) / 4"}
      y: {type: float16, shape: [64, 2], make: "np.zeros((64, 2))", expect: x.T}
  - {<<: *packed-halves, name: packed-halves-twin, module: packed-halves.twin}

  - &peak
    name: peak-bug
    module: peak.bug
    groups: 8
    buffers:
      x: {shape: 512, make: "np.where(np.arange(512) == 200, 5000, np.arange(512))"}
      peak: {values: [1000], expect: "[5000]"}
  - {<<: *peak, name: peak-twin, module: peak.twin}

  - &early-return
    name: early-return-bug
    module: early-return.bug
    threads: 100
    push: {n: 100}
    buffers:
      x: {shape: 100, random: [1, 1000]}
      y: {expect: "np.concatenate([x[:64][::-1], x[64:][::-1]])"}
  - {<<: *early-return, name: early-return-twin, module: early-return.twin}

  - &uneven-loop
    name: uneven-loop-bug
    module: uneven-loop.bug
    groups: 1
    push: {n: 150}
    buffers:
      x: {shape: 150, random: [1, 1000]}
      y: {expect: "x + x[::64].repeat(64)[:150]"}
  - {<<: *uneven-loop, name: uneven-loop-twin, module: uneven-loop.twin}

  - &overdraw
    name: overdraw-bug
    vertex: cover
    fragment: overdraw.bug
    vertices: 3
    instances: 3
    buffers:
      layers: {shape: 256, make: np.zeros(256), expect: "np.full(256, 3)"}
    images:
      colour: {shape: [16, 16], expect: "np.ones((16, 16))"}
  - {<<: *overdraw, name: overdraw-twin, fragment: overdraw.twin}

  - &sparks
    name: sparks-bug
    vertex: cover
    fragment: sparks.bug
    vertices: 3
    buffers:
      count: {values: [0], expect: "[4]"}
    images:
      colour: {shape: [16, 16], expect: "np.ones((16, 16))"}
  - {<<: *sparks, name: sparks-twin, fragment: sparks.twin}

  - &thumbnail
    name: thumbnail-bug
    vertex: cover
    fragment: thumbnail.bug
    vertices: 3
    images:
      colour: {shape: [16, 16], expect: "np.ones((16, 16))"}
      small: {shape: [8, 8], expect: "np.indices((8, 8))[1]"}
  - {<<: *thumbnail, name: thumbnail-twin, fragment: thumbnail.twin}
