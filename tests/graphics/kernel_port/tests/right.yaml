# Each of these passes, unless the driver lacks what it needs.
cases:
  - name: read
    matrix: {f: [rgba8_srgb, bgra8, rgba8_snorm, VK_FORMAT_A2B10G10R10_UNORM_PACK32, rgba16f]}
    module: copy
    threads: [7, 5]
    push: {shift: [0, 0], lod: 0}
    images:
      src: {shape: [5, 7, 4], format: f}
      dst: {expect: 1 - src}
    tolerance: {absolute: 3e-3}

  - name: write
    matrix: {f: [rgba8, rgba16f, r11f_g11f_b10f]}
    module: copy
    threads: [7, 5]
    push: {shift: [0, 0], lod: 0}
    images:
      src: {shape: [5, 7, 3]}
      dst: {format: f, expect: 1 - src}

  - name: bytes
    module: copy
    threads: [4, 4]
    push: {shift: [0, 0], lod: 0}
    images:
      src: {make: 'np.arange(16, dtype=uint8).reshape(4, 4)'}
      dst: {format: r32f, expect: '1 - np.arange(16).reshape(4, 4) / 255'}
    tolerance: {absolute: 1e-5}

  - name: filtered
    matrix: {mode: {clamp: {pad: edge}, repeat: {pad: wrap}, mirror: {pad: symmetric}, border: {pad: constant}}}
    module: copy
    threads: [8, 4]
    push: {shift: [1.5, 0], lod: 0}
    let: {wide: 'np.pad(src, [(0, 0), (0, 2), (0, 0)], pad)'}
    images:
      src: {shape: [4, 8, 4], sampler: {filter: linear, address: mode}}
      dst: {expect: '1 - (wide[:, 1:9] + wide[:, 2:]) / 2'}
    tolerance: {absolute: 1e-4}

  - name: levels
    module: copy
    threads: [4, 4]
    push: {shift: [0, 0], lod: 1}
    images:
      src: {shape: [8, 8, 4], levels: ['src[:4, :4]']}
      dst: {expect: '1 - src[:4, :4]'}

  - name: kinds
    module: kinds
    threads: [4, 4, 2]
    images:
      line: {shape: [4, 2]}
      layers: {shape: [2, 4, 4], type: int8}
      cubes: {shape: [2, 6, 4, 4]}
      shadow: {shape: [4, 4], sampler: {compare: less}}
      volume: {expect: 'line[:, 1] + layers + (0.5 < shadow) + cubes[:, 4]'}
      tally: {shape: 4, random: true, expect: tally + 8}
    tolerance: {absolute: 1e-4}

  - name: unsized
    module: separate
    threads: [4, 4, 3]
    bind: {photos: [pair, third]}
    samplers: {wrap: {address: repeat}}
    images:
      pair: {count: 2, shape: [4, 4, 4]}
      third: {shape: [4, 4, 4], format: rgba8}
      dst: {expect: 'np.roll([*pair, third], -1, axis=2)'}

  - name: texels
    module: texels
    threads: 10
    push: {n: 10}
    buffers:
      colors: {shape: [10, 4], format: rgba8}
      doubled: {expect: 2 * colors}
    tolerance: {absolute: 1e-6}

  - name: rows
    module: rows
    threads: 10
    push: {n: 10}
    bind: {rows: [terms, difference]}
    buffers:
      terms: {count: 2, shape: 10}
      difference: {expect: 'terms[0] - terms[1]'}

  - name: addresses
    module: chain
    threads: 10
    push: {job: job, n: 10}
    buffers:
      job: {members: {from: address('x') + 8, to: y, factor: 2}}
      x: {shape: 12}
      y: {expect: '2 * x[2:]'}
      last: {expect: address('y')}

  - name: entries
    steps:
      - {module: pair, entry: one, groups: 1}
      - {module: pair, entry: two, groups: 1}
    buffers: {a: {expect: 1}, b: {expect: 2}}

  - name: targets
    vertex: cover
    fragment: both
    vertices: 3
    push: {base: 7}
    images:
      src: {shape: [5, 7, 4]}
      color: {format: rgba8_srgb, expect: 'src[..., [2, 1, 0, 3]]'}
      number: {expect: '7 + np.arange(7) + 100 * np.arange(5)[:, None]'}
    tolerance: {ulp: 1}

  - name: depth
    vertex: place
    fragment: paint
    indices: order
    restart: true
    topology: triangle_strip
    depth: z
    buffers:
      position: {make: 'np.r_[quad(-1, -1, 0, 1, 0.25), quad(-1, -1, 1, 0, 0.5)]'}
      tint: {format: rgba8, make: 'np.repeat([red, green], 4, axis=0)'}
      order: {type: uint16, values: [0, 1, 2, 3, 0xFFFF, 4, 5, 6, 7]}
    images:
      color: {clear: [0, 0, 1, 1], expect: 'quarters(red, green, red, [0, 0, 1, 1])'}
      z: {expect: 'quarters(0.25, 0.5, 0.25, 1)'}

  - name: instances
    vertex: moved
    fragment: paint
    topology: triangle_strip
    blend: alpha
    cull: back
    front: clockwise
    push: {red: 1}
    spec: {ALPHA: 0.25}
    viewport: [0, 8, 8, -8]
    buffers:
      corner: {values: [[0, 0], [0, 1], [1, 0], [1, 1]]}
      move: {per_instance: true, values: [[[1, 0], [0, 1], [-1, -1]], [[1, 0], [0, 1], [0, 0]]]}
    let: {back: [0, 0, 1, 1]}
    images:
      picture: {format: rgba8, clear: back, expect: 'quarters(back, [0.25, 0.25, 0.75, 1], [0.25, 0, 0.75, 1], back)'}

  - name: no-target
    vertex: cover
    fragment: marks
    vertices: 3
    size: [4, 3]
    buffers:
      marks: {expect: 'np.tile(np.arange(4) + 0.5, 3)'}

  - name: mixed
    steps:
      - {module: corners, threads: 4}
      - {vertex: place, fragment: paint, topology: triangle_strip, targets: src, depth: true}
      - {module: copy, threads: [8, 8], push: {shift: [0, 0], lod: 0}}
    buffers:
      position: {shape: [4, 4], scratch: true}
      tint: {make: '[red] * 4'}
    images:
      src: {shape: [8, 8, 4], clear: green, scratch: true}
      dst: {expect: '1 - quarters(red, red, green, green)'}

  - name: tessellated
    vertex: place
    tess_control: split
    tess_evaluation: halve
    geometry: layers
    fragment: paint
    buffers:
      position: {make: 'quad(-1, -1, 1, 0)'}
      tint: {shape: [4, 4]}
    images:
      color: {clear: 0, expect: '[quarters([1, layer, 0, 1], *[[0] * 4] * 3) for layer in (0, 1)]'}

  - name: meshes
    task: spawn
    mesh: sheet
    fragment: paint
    groups: 1
    images:
      color: {shape: [4, 4, 4], format: rgba8, expect: [1, 0.2, 0, 1]}
