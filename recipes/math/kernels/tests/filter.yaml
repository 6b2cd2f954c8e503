cases:
  - <<: &filter
      matrix:
        edges: {clamp: {pad: edge}, repeat: {pad: wrap}}
        format: [rgba8, rgba16f]
      let: {weights: 'np.arange(1, 10).reshape(3, 3) / 45'}
      push: [weights]
      images:
        photo: {shape: [13, 21, 4], format: format, sampler: {address: edges}}
        result: {format: format, expect: filtered}
      tolerance: {relative: 1e-6}
    name: filter-store
    module: filter_store
    threads: [21, 13]

  - <<: *filter
    name: filter-draw
    vertex: cover
    fragment: filter_draw
    vertices: 3
