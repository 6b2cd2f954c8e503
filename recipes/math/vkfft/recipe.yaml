name: vkfft
version: 1.3.4
comment: Fast Fourier transforms, with shaders that are written at run time
www: https://github.com/DTolm/VkFFT
license: MIT
source:
  - pypi: pyvkfft # it holds VkFFT's headers; its own tests need CUDA or OpenCL
    version: 2025.1.1
depends:
  run: [libvulkan-dev, glslang-dev]
stage:
  script: |
    mkdir -p "$DESTDIR$PREFIX/include"
    cp -R src/VkFFT/vkFFT "$DESTDIR$PREFIX/include/"
tests:
  - name: transforms
    runner: pytest
    vulkan: required
    depends: [g++, pkgconf, spirv-tools, python3-numpy]
    setup: |
      flags="-O0 -g1 -DVKFFT_BACKEND=0 -I$PREFIX/include/vkFFT -I/usr/include/glslang/Include"
      g++ $flags -c -o transform.o "$TESTSDIR/transform.cpp"
      g++ -o transform transform.o -lvulkan $(pkg-config --libs glslang spirv SPIRV-Tools)
    args: [$TESTSDIR]
    batch: 8
    env: {GALLIVM_PERF: nopt}
