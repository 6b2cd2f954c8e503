name: frameworks
version: 1.0
source: [{path: src}]
uses: meson
depends: {build: [g++, pkgconf, cmake, libgtest-dev, libcatch2-dev, doctest-dev]}
configure: {args: --buildtype=debug}
tests:
  - {name: meson, runner: meson, args: [--no-suite, slow]}
  - name: gtest
    runner: gtest
    script: ./with-gtest
    timeout: 2
    env: {GTEST_TOTAL_SHARDS: 2, GTEST_SHARD_INDEX: 1}
  - {name: batch, runner: gtest, script: 'exec ./with-gtest "$@" 2>&1', args: --gtest_filter=-*Hangs, batch: 20}
  - {name: no-world, runner: gtest, script: ./with-gtest, args: --gtest_filter=Plain.Passes, env: {NO_WORLD: 1}}
  - {name: catch2, runner: catch2, script: ./with-catch2, args: "[one],[two]", timeout: 2}
  - {name: doctest, runner: doctest, script: ./with-doctest, timeout: 2}
  - {name: wrong, runner: gtest, script: ./faults}
  - {name: tool, script: meson --version}
  - name: ctest
    runner: ctest
    workdir: by-ctest
    setup: |
      mkdir by-ctest
      echo 'add_test(crashes faults store)
            add_test(hangs faults hang)
            set_tests_properties(hangs PROPERTIES TIMEOUT 3)' > by-ctest/CTestTestfile.cmake
