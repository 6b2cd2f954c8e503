name: spirv-headers
version: 1.6.1+1.4.309.0
comment: Headers and grammars of the SPIR-V registry
www: https://github.com/KhronosGroup/SPIRV-Headers
license: MIT
source:
  - debian: spirv-headers
uses: cmake
depends:
  build: [g++]
configure:
  args: [-DSPIRV_HEADERS_ENABLE_TESTS=OFF]
tests:
  - name: consumer
    depends: [cmake, ninja-build, g++]
    script: |
      cmake -S "$TESTSDIR" -B /tmp/consumer -G Ninja
      cmake --build /tmp/consumer
      /tmp/consumer/opcodes
