# The default run, which needs nothing but the install. Every other config is laid over this one:
# mappings merge, and lists replace. docs/config.md explains each key.
seed: 0
folds: 4
data_dir: resources

run: [synthetic, wiki-sample, digits, names-synthetic]
methods: [ridge-xy, ridge-xy+nicdm, ridge-yx, cca, cca+nicdm]
nicdm: {k: 10}
word2vec: {dimensions: 500, window: 10, min_count: 5, epochs: 5}

spaces:
  wiki-even:
    builtin: wikipedia-sample
    passages: even
    word2vec: {dimensions: 100, epochs: 15}
  wiki-odd:
    builtin: wikipedia-sample
    passages: odd
    word2vec: {dimensions: 100, epochs: 15}
  digit-images: {builtin: digit-images}
  seven-segment-codes: {builtin: seven-segment-codes}

experiments:
  synthetic:
    task: synthetic
    note: Generated as in the paper.
  wiki-sample:
    task: pairs
    source: wiki-even
    target: wiki-odd
    extra_methods: [procrustes+csls, auto]
    note: >-
      Each word against itself, in two word2vec spaces trained on alternate passages of the
      106 Wikipedia articles that gensim ships.
  digits:
    task: classes
    source: digit-images
    target: seven-segment-codes
    test_share: 0.3
    extra_methods: [auto]
    note: scikit-learn's images of digits against seven-segment codes, with three digits unseen.
  names-synthetic:
    task: names
    note: Generated records of made-up authors.
