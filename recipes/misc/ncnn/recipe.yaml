name: ncnn
version: 1.0.20261020
comment: Neural network inference with Vulkan compute, and its Python binding
www: https://github.com/Tencent/ncnn
license: BSD-3-Clause
source:
  - pypi: ncnn
uses: cmake

depends:
  build: [g++, python3-dev]
  lib: [libvulkan-dev]
  # libvulkan-dev is for ncnnConfig.cmake; the rest is what the Python package imports.
  run: [libgomp1, libvulkan1, libvulkan-dev, python3, python3-numpy, python3-portalocker, python3-requests, python3-tqdm]

options:
  RUNTIME_CPU:
    description: Build the CPU layers once for each instruction set, and choose at run time
    on:
      args: [-DNCNN_RUNTIME_CPU=ON]
    off:
      # Without the dispatch, whatever is left on becomes a demand on the user's processor.
      args: [-DNCNN_RUNTIME_CPU=OFF, -DNCNN_AVX=OFF, -DNCNN_ARM82=OFF]
  SYSTEM_GLSLANG:
    description: Compile shaders with Debian's glslang instead of the bundled copy
    on:
      depends:
        lib: [glslang-dev, glslang-tools, spirv-tools]
      args: [-DNCNN_SYSTEM_GLSLANG=ON]
      expect:
        NCNN_SYSTEM_GLSLANG_USED: ON
  PORTS_TOOLCHAIN:
    description: Use this tree's glslang and Vulkan loader instead of the bundled copy and Debian's
    on:
      depends:
        lib: [graphics/glslang, graphics/vulkan-loader]
      args: [-DNCNN_SYSTEM_GLSLANG=ON]
      expect:
        NCNN_SYSTEM_GLSLANG_USED: ON
        glslang_DIR: /usr/local/lib/cmake/glslang
        Vulkan_LIBRARY: /usr/local/lib/libvulkan.so

configure:
  args:
    # Release would add -Ofast, and the CPU layers are the tests' reference.
    - -DCMAKE_BUILD_TYPE=None
    - -DCMAKE_CXX_FLAGS=-O2 -DNDEBUG
    - -DNCNN_VERSION=20261020 # by default the day of the build
    - -DNCNN_SHARED_LIB=ON
    - -DNCNN_VULKAN=ON
    - -DNCNN_SIMPLEVK=OFF # ncnn's own loader can pass over Vulkan layers
    - -DNCNN_PYTHON=ON
    - -DNCNN_BUILD_BENCHMARK=OFF
    - -DNCNN_BUILD_EXAMPLES=OFF
    - -DNCNN_BUILD_TOOLS=OFF

spirv:
  pre: cat "$FILESDIR/preamble.glsl" src/ncnn_glsl_ext.comp > preamble.glsl
  shaders:
    - sources: [src/layer/vulkan/shader/*.comp]
      include: [src/layer/vulkan/shader]
      preamble: preamble.glsl
      target: vulkan1.1
      variants:
        fp32: {}
        fp16p: {NCNN_fp16_packed: 1}
        fp16pa: {NCNN_fp16_packed: 1, NCNN_fp16_arithmetic: 1}
        fp16s: {NCNN_fp16_storage: 1}
        fp16sa: {NCNN_fp16_storage: 1, NCNN_fp16_arithmetic: 1}
      files:
        - match: vulkan_activation.comp
          exclude: other shaders include it; it has no entry point
        - match: "*_cm.comp"
          defines: {ncnn_VK_KHR_cooperative_matrix: 2}
        - match: "*_reduce_subgroup*.comp"
          defines: {ncnn_subgroupSize: 8}
        - match: gemm_int8_cm.comp
          variants: fp16sa
          exclude: it stores fp32 sums without a cast, and ncnn never compiles int8 shaders with fp16 arithmetic

tests:
  - name: shaders
    runner: shaders

  - name: layers
    vulkan: required
    depends: [cmake, ninja-build, g++]
    env:
      PYTHONPATH: /port/tests
      OPENBLAS_NUM_THREADS: 1
      # Nearly all of the time is lavapipe compiling, and most of that is LLVM optimising code that runs once.
      GALLIVM_PERF: nopt
      NCNN_SHADER_DEBUG_INFO: $HARNESS_DEBUG_INFO # read by a patch
    setup: |
      cmake -S "$TESTSDIR/program" -B "$WRKDIR/run-layer" -G Ninja
      cmake --build "$WRKDIR/run-layer"
    list: python3 -m layers list
    script: exec python3 -m layers run "$@"
    batch: 40
    # These hand a buffer on, or copy it; the last three find the data laid out as it should be already.
    cpu: [MemoryData.*, Noop.*, Split.*, Packing.unpack-16.*, Packing.int8-split-16.*, Flatten.shape-5x3.*]
    # Other layers call these on the way to their own shaders.
    helpers:
      packing*.comp: Packing.*
      cast_*.comp: Cast.*
      padding*.comp: Padding.*
      flatten*.comp: Flatten.*
      quantize*.comp: Quantize.*

  - name: python
    runner: pytest
    vulkan: required
    depends: [python3-setuptools]
    env: {NCNN_SHADER_DEBUG_INFO: "$HARNESS_DEBUG_INFO"}
    workdir: python
    args: [tests, --rootdir=.]
    imports: [ncnn]
    cpu: ["*"]

coverage:
  floor: 90
