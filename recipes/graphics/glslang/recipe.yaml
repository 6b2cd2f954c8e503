name: glslang
version: 15.1.0+1.4.309.0
comment: The reference compiler from GLSL to SPIR-V
www: https://github.com/KhronosGroup/glslang
license: BSD-3-Clause
source:
  - debian: glslang
uses: cmake
depends:
  build: [g++, python3, graphics/spirv-headers]
  lib: [graphics/spirv-tools]
configure:
  args:
    - -DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG # for build time
    - -DALLOW_EXTERNAL_SPIRV_TOOLS=ON
    - -DENABLE_OPT=ON
    - -DENABLE_PCH=OFF # ccache passes over precompiled headers
    - -DGLSLANG_TESTS=OFF # they need GoogleTest's sources
tests:
  - name: compiler
    list: echo compile; echo optimise; echo reject
    script: exec sh -e "$TESTSDIR/compiler.sh" "$1"
    workdir: /tmp
