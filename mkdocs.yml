site_name: harness
site_description: Build and test software that ships Vulkan shaders, with no GPU
strict: true
use_directory_urls: false
hooks: [scripts/mkdocs_hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # or each reader's browser would fetch it from another site
  navigation_depth: 3
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true, pygments_style: friendly}
  - pymdownx.superfences
  - toc:
      permalink: true
      # The same anchors as GitHub makes, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Introduction: index.md
  - Tutorials:
      - tutorials/project.md
      - tutorials/pipeline.md
      - tutorials/port.md
      - tutorials/nights.md
  - Set up your project:
      - run.md
      - init.md
      - projects.md
      - recipes.md
      - languages.md
      - dependencies.md
      - downloads.md
      - editing.md
      - affected.md
      - speed.md
  - Test it:
      - tests.md
      - runners.md
      - proof.md
      - Kernels: [kernels.md, kernels/images.md, kernels/descriptors.md, kernels/draws.md]
      - pictures.md
      - stages.md
      - Checks:
          - checks.md
          - checks/findings.md
          - checks/sync.md
          - checks/subgroups.md
          - checks/precision.md
          - checks/limits.md
          - checks/graphics.md
      - line-coverage.md
      - mutation.md
      - costs.md
      - matrix.md
  - Automate it:
      - ci.md
      - locks.md
      - nights.md
      - machines.md
  - Fix a failure:
      - troubleshooting.md
      - report.md
      - logs.md
      - runs.md
      - history.md
      - bisect.md
      - Shrinking: [shrink.md, shrink/capture.md, shrink/reproducer.md]
  - Maintain packages:
      - porting.md
      - maintaining.md
      - reproducing.md
      - packages.md
      - ports.md
  - Reference:
      - glossary.md
      - commands.md
      - reference/commands.md
      - reference/recipe.md
      - python.md
      - hosts.md
      - sandbox.md
      - records.md
  - The project:
      - measurements.md
      - corpus/README.md
      - peers.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - architecture.md
