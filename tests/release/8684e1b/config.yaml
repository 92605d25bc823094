# The config of 81828eb, with a migration on the files of inputs/.
data_dir: data
folds: 2
run: [words, digits, synthetic, names-synthetic, move]
methods: [ridge-yx]
word2vec: {dimensions: 8, epochs: 2}
spaces:
  trained: {corpus: corpus.txt}
  listed: {vectors: listed.vec, project: 4}
  digit-images: {limit: 60}
  old: {vectors: old.parquet}
  new: {vectors: new.parquet}
  asked: {vectors: asked.parquet}
  asked-before: {vectors: asked-before.parquet}
experiments:
  words: {task: pairs, source: trained, target: listed, pairs: pairs.tsv, extra_methods: [cca+nicdm]}
  digits: {extra_methods: []}
  synthetic: {size: 40, latent: 10, dimensions: 4}
  names-synthetic: {methods: [idf], names: 2, records_per_name: 10}
  move:
    task: migration
    old: old
    new: new
    queries: asked
    old_queries: asked-before
    pairs: qrels.tsv
    first: 60
