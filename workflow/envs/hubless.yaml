# What the jobs import. `--sdm conda` runs each job in it; docs/cluster.md has its other use.
# The jobs take hubless and Snakemake from the install that runs the workflow.
name: hubless
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - pip
  - anyascii>=0.3.2,<1
  - fastexcel>=0.14,<1
  - filelock>=3.15,<5
  - gensim>=4.4,<5
  - huggingface_hub>=1.0,<3
  - jinja2>=3.1,<4
  - lxml>=5.2,<7
  - matplotlib-base>=3.9,<4
  - mwparserfromhell>=0.6.6,<1
  - numba>=0.61,<1
  - numpy>=2.0,<3
  - platformdirs>=4,<5
  - polars>=1.30,<2
  - pyarrow>=18
  - pydantic>=2.9,<3
  - pylatexenc>=2.10,<3
  - python-xxhash>=3.4,<5
  - pyyaml>=6,<7
  - requests>=2.32,<3
  - scikit-learn>=1.6,<2
  - scipy>=1.13.1,<2
  - seaborn-base>=0.13,<1
  - smart_open>=7.3.1,<8
  - tabulate>=0.10,<1
  - threadpoolctl>=3.5,<4
  - urllib3>=2.6.3,<3
  - wcwidth
  - webencodings>=0.5.1,<1
  - pip:
      - bibtexparser>=2.0,<3  # conda-forge has only version 1
      - bm25s>=0.2.14,<1
      - nameparser>=3.2,<4
      - onnxruntime>=1.31,<2
      - pystemmer>=2.2.0.3,<4
      - rispy>=0.10,<1
      - skops>=0.13,<1
