name: vulkan-loader
version: 1.4.309.0
comment: The library that connects Vulkan programs with layers and drivers
www: https://github.com/KhronosGroup/Vulkan-Loader
license: Apache-2.0
source:
  - debian: vulkan-loader
uses: cmake
depends:
  build: [gcc, libc6-dev, libvulkan-dev, pkgconf, python3] # libvulkan-dev has the headers
configure:
  # Debian's tarball leaves out the generated sources.
  pre: |
    mkdir -p loader/generated
    python3 scripts/generate_source.py /usr/share/vulkan/registry
  args:
    - -DBUILD_WSI_XCB_SUPPORT=OFF
    - -DBUILD_WSI_XLIB_SUPPORT=OFF
    - -DBUILD_WSI_XLIB_XRANDR_SUPPORT=OFF
    - -DBUILD_WSI_WAYLAND_SUPPORT=OFF
spirv:
  pre: cp "$FILESDIR/square.comp" .
  shaders:
    - sources: square.comp
tests:
  - name: dispatch
    runner: kernels
