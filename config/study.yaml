# How the lead of ridge-yx over ridge-xy, and hubness, change with the dimensions, the number of
# training pairs and the penalty. docs/own-study.md has the finding, and docs/reproducing.md the data.
#
#   snakemake --cores 2 --configfile config/study.yaml --config data_dir=../shared/data
run:
  - synthetic-dimensions
  - synthetic-pairs
  - synthetic-penalty
  - de-en-dimensions
  - de-en-pairs
  - de-en-penalty
methods: [ridge-xy, ridge-yx]
baseline: ridge-xy
theory: false

spaces:
  novels-de: {corpus: bilingual/corpora/de.txt.xz, limit: 10000}
  novels-en: {corpus: bilingual/corpora/en.txt.xz, limit: 10000}

experiments:
  synthetic-dimensions:
    task: synthetic
    sweep: {dimensions: [30, 100, 300, 1000]}
  synthetic-pairs:
    task: synthetic
    sweep: {train_size: [100, 300, 1000, 3000, 8000]}
  synthetic-penalty:
    task: synthetic
    sweep: &penalties {penalty: [0, 0.01, 0.1, 1, 10, 100]}
  de-en-dimensions:
    <<: &novels
      task: pairs
      source: novels-de
      target: novels-en
      pairs: bilingual/dictionaries/de-en.tsv
      note: Stand-in data, novels and an open dictionary, with the 10,000 most frequent words.
    sweep: {word2vec.dimensions: [10, 30, 100, 500]}
  de-en-pairs:
    <<: *novels
    sweep: {train_size: [30, 100, 300, 1000, 2000]}
  de-en-penalty:
    <<: *novels
    sweep: *penalties
