name: vulkan-tools
version: 1.3.239.0+dfsg1
comment: vulkaninfo and the vkcube demo
www: https://github.com/KhronosGroup/Vulkan-Tools
license: Apache-2.0
source:
  - debian: vulkan-tools
    file: vulkan-tools_${version}.orig.tar.xz # Debian 12's release, which trixie's index does not list
uses: cmake
depends:
  build: [g++, glslang-tools, pkgconf, wayland-protocols]
  lib: [libvulkan-dev, libwayland-dev, libx11-dev, libxcb1-dev]
  run: [libvulkan1] # vulkaninfo opens the loader itself
env:
  GLSLANG_INSTALL_DIR: /usr # else upstream's build downloads a compiler
configure:
  args:
    - -DCMAKE_CXX_FLAGS_RELEASE=-O0 -DNDEBUG # for build time
    - -DBUILD_ICD=OFF # a mock driver, which is not installed
  # One build has vkcubepp for one window system only.
  post: cmake -S . -B "$BUILDDIR/wayland" -G Ninja -DCMAKE_CXX_FLAGS=-DNDEBUG -DCUBE_WSI_SELECTION=WAYLAND
build:
  post: cmake --build "$BUILDDIR/wayland" -j "$JOBS" --target vkcubepp
stage:
  post: install -s "$BUILDDIR/wayland/cube/vkcubepp" "$DESTDIR$PREFIX/bin/vkcubepp-wayland"
spirv:
  # Upstream's build compiles these into C arrays. For the same target they give the same code, by which they are known.
  shaders:
    - sources: [cube/cube.vert, cube/cube.frag]
      target: vulkan1.0
coverage: {floor: 100}
tests: # this release has none of its own
  - name: shaders
    runner: shaders
  - name: vulkaninfo
    vulkan: device
    list: printf '%s\n' text summary json html
    script: exec sh -e "$TESTSDIR/vulkaninfo.sh" "$1"
    workdir: /tmp
  - name: x11
    vulkan: required
    display: x11
    list: echo vkcube; echo vkcubepp
    script: exec "$1" --width 96 --height 96
    timeout: 60
    # The two drivers differ at a few edges, by 0.045. A cube that is 5% darker differs by 0.15.
    pictures: &pictures {frames: [20], stop: true, flip: 0.08}
  - name: wayland
    vulkan: required
    display: wayland
    list: echo vkcube; echo vkcubepp
    script: exec "$1-wayland" --width 96 --height 96
    timeout: 60
    pictures: *pictures
