# Every language's shaders do the same, so each case has one expectation for all of them.
cases:
  - name: compute
    matrix: {language: [glsl, hlsl, slang, wgsl, spvasm]}
    module: "{language}.comp"
    threads: 256
    bind: {0: x, 1: y}
    buffers:
      x: {shape: [4, 64]}
      y: {shape: [4, 64], expect: "2 * x[:, ::-1]"}

  - name: square
    matrix: {language: [glsl, hlsl, slang, wgsl, spvasm]}
    vertex: "{language}.vert"
    fragment: "{language}.frag"
    bind: {location 0: position}
    buffers: &square
      position: {values: [[-1, -1], [1, -1], [-1, 1], [-1, 1], [1, -1], [1, 1]]}
    images:
      color: {shape: [32, 32, 4], format: rgba32f, clear: [0, 0, 0, 1], expect: "rectangle(-0.5, 0.5, -0.5, 0.5)"}

  - name: triangle
    matrix: {language: [glsl, hlsl, slang, wgsl, spvasm]}
    vertex: "{language}.vert"
    fragment: "{language}.frag"
    bind: {location 0: position}
    buffers:
      position: {values: [[0, -1.75], [1.75, 1.25], [-1.5, 1.75]]}
    images:
      color: {shape: [32, 32, 4], format: rgba8, clear: [0, 0, 0, 1], golden: true}

  # WGSL has none of the stages below.
  - name: tessellation
    matrix: {language: [glsl, hlsl, slang, spvasm]}
    vertex: "{language}.vert"
    tess_control: "{language}.tesc"
    tess_evaluation: "{language}.tese"
    fragment: "{language}.frag"
    bind: {location 0: position}
    buffers: *square
    images:
      color: {shape: [32, 32, 4], format: rgba32f, clear: [0, 0, 0, 1], expect: "rectangle(-0.25, 0.25, -0.25, 0.75)"}

  - name: geometry
    matrix: {language: [glsl, hlsl, slang, spvasm]}
    vertex: "{language}.vert"
    geometry: "{language}.geom"
    fragment: "{language}.frag"
    bind: {location 0: position}
    buffers: *square
    images:
      color: {shape: [32, 32, 4], format: rgba32f, clear: [0, 0, 0, 1], expect: "rectangle(-0.25, 0.75, -0.5, 0.5)"}

  - name: mesh
    matrix: {language: [glsl, hlsl, slang, spvasm]}
    task: "{language}.task"
    mesh: "{language}.mesh"
    fragment: "{language}.frag"
    groups: 1
    images:
      color: {shape: [32, 32, 4], format: rgba32f, clear: [0, 0, 0, 1], expect: "rectangle(-0.75, 0.75, -0.75, 0.75)"}
