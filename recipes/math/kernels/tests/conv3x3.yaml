python: conv2d.py
cases:
  - name: conv3x3
    module: "conv3x3.FP16={FP16},X={X},ROWS={ROWS},STRIDE={STRIDE},BIAS={BIAS},RELU6={RELU6}"
    matrix:
      FP16: [0, 1]
      X: [1, 4, 8]
      ROWS: [1, 2, 3, 4]
      STRIDE: [1, 2]
      BIAS: [0, 1]
      RELU6: [0, 1]
    exclude: # the compiler refuses these, as the recipe demands
      - {FP16: 1, X: 1}
      - {X: 8, ROWS: [3, 4]}
    let:
      # No tile divides these sizes, so the last threads have outputs beyond the border.
      width: 22 * STRIDE
      height: 13
      out_height: (height - 1) // STRIDE + 1
      dtype: float16 if FP16 else float32
    threads: ["-(-22 // X)", "-(-out_height // ROWS)", 4]
    buffers:
      x: {type: dtype, shape: [3, height, width], random: [-3, 3]}
      weights: {type: dtype, shape: [4, 3, 3, 3]}
      bias: {type: dtype, shape: 4}
      shape:
        members: {size: [width, height], out_size: [22, out_height], channels: 3}
      y: {type: dtype, expect: conv3x3}
    tolerance: {absolute: 1e-5, ulp: 1}
