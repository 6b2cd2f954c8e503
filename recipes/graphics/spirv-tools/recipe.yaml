name: spirv-tools
version: 2025.1~rc1
comment: Assembler, validator and optimiser for SPIR-V
www: https://github.com/KhronosGroup/SPIRV-Tools
license: Apache-2.0
source:
  - debian: spirv-tools
uses: cmake
depends:
  build: [g++, python3, graphics/spirv-headers]
configure:
  args:
    - -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG # for build time
    - -DSPIRV-Headers_SOURCE_DIR=/usr/local
    - -DSPIRV_SKIP_TESTS=ON # they need GoogleTest's and Effcee's sources
    - -DSPIRV_WERROR=OFF
tests:
  - name: tools
    list: echo round-trip; echo optimise; echo reject
    script: exec sh -e "$TESTSDIR/tools.sh" "$1"
    workdir: /tmp
