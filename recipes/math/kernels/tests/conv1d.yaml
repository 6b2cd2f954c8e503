cases:
  - &conv1d
    name: conv1d
    module: "conv1d.{precision},IN={IN},OUT={OUT},PUSH={PUSH}"
    matrix:
      precision: &precisions
        fp32: {error: 2e-6}
        fp16p: {error: 1e-3}
        fp16pa: {error: 8e-3}
        fp16s: {error: 1e-3}
        fp16sa: {error: 8e-3}
      pack: &packs
        "1": {IN: 1, OUT: 1}
        "4": {IN: 4, OUT: 4}
        1to4: {IN: 1, OUT: 4}
        4to1: {IN: 4, OUT: 1}
      shapes: &shapes
        specialized: {PUSH: 0}
        pushed: {PUSH: 1}
      form:
        plain: {width: 19, taps: 3, stride: 1, dilation: 1, padding: [0, 0], has_bias: false, activation: 0}
        strided: {width: 23, taps: 4, stride: 3, dilation: 1, padding: [2, 1], has_bias: true, activation: 2}
        same: {width: 20, taps: 4, stride: 3, dilation: 2, padding: same, has_bias: true, activation: 3}
    let:
      in_groups: 3
      out_groups: 3
      out_width: output_width
      sizes: {width: width, in_groups: in_groups, out_width: out_width, out_groups: out_groups}
      form_constants: {taps: taps, stride: stride, dilation: dilation, pad_left: "-1 if padding == 'same' else padding[0]"}
    spec: "dict(has_bias=has_bias, activation=activation, **form_constants, **({} if PUSH else sizes))"
    push: "sizes if PUSH else {}"
    threads: [out_width, out_groups]
    buffers:
      x: {type: "stored(precision, IN)", shape: [in_groups, width, IN]}
      weights: {type: "stored(precision, IN)", shape: [out_groups, in_groups, taps, OUT, IN], random: [-0.5, 0.5]}
      bias: {type: "stored(precision, OUT)", shape: [out_groups, OUT]}
      y: {type: "stored(precision, OUT)", expect: conv1d}
    tolerance: {absolute: error, relative: error}

  - <<: *conv1d
    name: conv1d-1x1
    module: "conv1d_1x1.{precision},IN={IN},OUT={OUT},PUSH={PUSH}"
    matrix:
      precision: *precisions
      pack: *packs
      shapes: *shapes
      form:
        odd: {width: 37, taps: 1, stride: 1, dilation: 1, padding: [0, 0], has_bias: true, activation: 1}
    spec: "dict(has_bias=has_bias, activation=activation, **({} if PUSH else sizes))"
    threads: [(out_width + 1) // 2, out_groups]
