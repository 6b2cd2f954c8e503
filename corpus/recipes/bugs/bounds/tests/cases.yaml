cases:
  - &discarded
    name: discarded-bug
    module: discarded.bug
    threads: 128
    buffers:
      x: {shape: 128}
      y: {expect: "x + np.append(np.float32(0), x[:-1])"}
  - {<<: *discarded, name: discarded-twin, module: discarded.twin}

  - &halo
    name: halo-bug
    module: halo.bug
    groups: 1
    buffers:
      x: {shape: 65, make: 3 * np.arange(65) + 1}
      y: {expect: "x[:-1] + x[1:] * (x[:-1] & 1)"}
  - {<<: *halo, name: halo-twin, module: halo.twin}

  - &curve
    name: curve-bug
    module: curve.bug
    threads: 64
    push: {gain: 2}
    buffers:
      x: {shape: 64, make: "np.arange(1, 65) / 64"}
      y: {expect: "np.interp(4 * x, np.arange(5), 2 * np.arange(5) ** 2)"}
  - {<<: *curve, name: curve-twin, module: curve.twin}

  - &specialized
    name: specialized-bug
    module: specialized.bug
    bind: {0: x, 1: y} # the optimizer removes the names
    groups: 1
    spec: {0: 72}
    buffers:
      x: {shape: 60, random: [1, 1000]}
      y: {expect: "x[::-1]"}
  - {<<: *specialized, name: specialized-twin, module: specialized.twin}

  - &next-member
    name: next-member-bug
    module: next-member.bug
    threads: 64
    push: {taps: 4}
    buffers:
      Filter: {members: {weights: [1, 2, 3, 4], flags: 0}}
      y: {expect: 10 * np.arange(64) + 20}
  - {<<: *next-member, name: next-member-twin, module: next-member.twin}

  - &half-vectors
    name: half-vectors-bug
    module: half-vectors.bug
    groups: 1
    push: {n: 200}
    buffers:
      x: {type: float16, shape: 200}
      y: {expect: x}
  - {<<: *half-vectors, name: half-vectors-twin, module: half-vectors.twin}

  - &ramp
    name: ramp-bug
    vertex: cover
    fragment: ramp.bug
    vertices: 3
    buffers:
      stops: {values: [0, 5, 10, 15]}
    images:
      colour: {shape: [16, 16], expect: "np.indices((16, 16))[1]"}
  - {<<: *ramp, name: ramp-twin, fragment: ramp.twin}
