site_name: hubless
strict: true
use_directory_urls: false  # so that the site opens from a folder
theme: {name: readthedocs, highlightjs: false}
extra_css: [site.css]
hooks: [docs/hooks.py]
exclude_docs: "*.py\n__pycache__"
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
markdown_extensions: [tables, fenced_code]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_root_heading: true
            show_source: false
nav:
  - Home: index.md
  - Jobs:
      - reproducing.md
      - own-study.md
      - encode.md
      - search.md
      - serving.md
      - link.md
      - one-to-one.md
      - neighbours.md
      - zero-shot.md
      - migration.md
      - vectors.md
      - no-pairs.md
      - authors.md
  - Reference:
      - api.md
      - methods.md
      - accuracy.md
      - performance.md
      - formats.md
      - examples/README.md
  - The workflow: [config.md, results.md, cluster.md, sources.md]
  - The project: [architecture.md, CHANGELOG.md]
