name: ggml
version: 1.1.1
comment: Tensor library with a Vulkan backend
www: https://github.com/ggml-org/ggml
license: MIT
source:
  - debian: ggml
uses: cmake
depends:
  build: [g++, glslc, spirv-headers]
  lib: [libvulkan-dev]
options:
  SHADER_DEBUG_INFO:
    description: Compile the shaders with their files and lines
    on:
      args: [-DGGML_VULKAN_SHADER_DEBUG_INFO=ON]
configure:
  args:
    - -DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG # for build time
    - -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG
    - -DGGML_VULKAN=ON
    - -DGGML_NATIVE=OFF
    - -DGGML_CCACHE=OFF
    - -DGGML_BUILD_EXAMPLES=OFF
build:
  args: [--target, test-backend-ops]
stage:
  # Upstream's install wants every test program, so the tests are turned off for it and the one is added.
  pre: cmake -B "$BUILDDIR" -DGGML_BUILD_TESTS=OFF >/dev/null
  post: |
    program=$DESTDIR$PREFIX/libexec/ggml/test-backend-ops
    install -D -s "$BUILDDIR/bin/test-backend-ops" "$program"
    echo "file(RPATH_REMOVE FILE $program)" > /tmp/rpath.cmake
    cmake -P /tmp/rpath.cmake
spirv:
  debug_option: SHADER_DEBUG_INFO
  collect: ["**/vulkan-shaders.spv/*.spv"]
  collect_exclude:
    "*_dot2*.spv": they use a capability (6912) that is newer than the validator
drivers: [lavapipe] # on SwiftShader ggml aborts with "Unsupported device"
tests:
  - name: device
    vulkan: required
    device_type: discrete # ggml passes over a CPU device. It then tests nothing, prints OK and exits 0
    env: &env {GALLIVM_PERF: nopt}
    script: exec "$PREFIX/libexec/ggml/test-backend-ops" -o ARANGE
  - name: operators
    vulkan: required
    device_type: discrete
    env: *env
    script: |
      operators=ARANGE,CLAMP,GELU,L2_NORM,NORM,RELU,SCALE,SILU,SQR,SUM_ROWS,TANH
      [ "$HARNESS_FULL" = 0 ] || operators=$operators,ADD,CONCAT,GET_ROWS,MUL,PAD,POOL_2D,RMS_NORM,SOFT_MAX
      exec "$PREFIX/libexec/ggml/test-backend-ops" -b Vulkan0 -o $operators
    parse:
      # A case's line comes after it has run, so each line also marks the start of the next.
      start: '^  \w+\(.*\): |^  Device memory'
      result: '(?P<name>\b[A-Z_\d]+\(.*\)): (?P<status>OK|FAIL|not supported)'
      statuses: {not supported: Skip}
