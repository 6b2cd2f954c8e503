cases:
  - name: through-this-loader
    module: square
    threads: 64
    buffers:
      x: {shape: 64}
      y: {expect: squares}
