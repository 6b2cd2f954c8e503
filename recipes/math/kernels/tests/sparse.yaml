python: conv2d.py
cases:
  - &dense
    name: dense
    module: dense
    matrix:
      filter:
        large: {batch: 16, channels: 8, kernels: 32, height: 64, width: 64, side: 3, padding: 1, density: 0.89, empty: []}
        thin: {batch: 2, channels: 8, kernels: 32, height: 33, width: 31, side: 3, padding: 1, density: 0.1, empty: []}
        empty-rows: {batch: 3, channels: 5, kernels: 9, height: 7, width: 11, side: 5, padding: 2, density: 0.1, empty: [0, 4, 5, 8]}
    let:
      pruned: pruned_filter
      rows: csr(pruned)
    push: &shape [channels, kernels, height, width, side, padding]
    threads: &outputs [height * width, kernels, batch]
    buffers:
      x: &x {shape: [batch, channels, height, width]}
      weights: {make: pruned}
      y: &y {expect: "conv2d(x, pruned, 1, padding)"}
    tolerance: &tolerance {absolute: 1e-5}

  - <<: *dense
    name: sparse-implicit
    beside: dense
    module: sparse
    buffers: &sparse
      x: *x
      pattern: {make: rows.pattern}
      values: {make: rows.values}
      y: *y

  - <<: *dense
    name: sparse-im2col
    beside: dense
    module: null
    push: null
    threads: null
    steps:
      - {module: im2col, push: *shape, threads: [height * width, channels * side * side, batch]}
      - {module: sparse_gemm, push: *shape, threads: *outputs}
    buffers:
      <<: *sparse
      columns: {scratch: true, shape: [batch, channels * side * side, height * width]}
