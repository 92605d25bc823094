# Smaller, open stand-ins for the papers' data: not the papers' own. docs/reproducing.md says where
# they come from and how `data_dir` is laid out.
#
#   snakemake --cores 2 --configfile config/benchmark.yaml --config data_dir=../shared/data
run:
  - novels-cs-en
  - novels-de-en
  - novels-fr-en
  - novels-ru-en
  - novels-ja-en
  - novels-hi-en
  - novels-en-cs
  - novels-en-de
  - novels-en-fr
  - novels-en-ru
  - novels-en-ja
  - novels-en-hi
  - awa
  - awa-glove
  - caltech101
  - abt-buy
  - amazon-google
  - dblp-acm
  - authors-han
  - authors-han-whole
  - authors-kim
  - authors-kim-whole

spaces:
  novels-cs: {corpus: bilingual/corpora/cs.txt.xz, limit: 10000}
  novels-de: {corpus: bilingual/corpora/de.txt.xz, limit: 10000}
  novels-fr: {corpus: bilingual/corpora/fr.txt.xz, limit: 10000}
  novels-ru: {corpus: bilingual/corpora/ru.txt.xz, limit: 10000}
  novels-ja: {corpus: bilingual/corpora/ja.txt.xz, limit: 10000}
  novels-hi: {corpus: bilingual/corpora/hi.txt.xz, limit: 10000}
  novels-en: {corpus: bilingual/corpora/en.txt.xz, limit: 10000}
  awa-images: {features: images/awa/features.npz}
  awa-wiki2vec: {vectors: images/awa/labels-wiki2vec-300d.vec}
  awa-glove: {vectors: images/awa/labels-glove-100d.vec}
  caltech101-images: {features: images/caltech101/features.npz}
  caltech101-glove: {vectors: images/caltech101/labels-glove-100d.vec}

experiments:
  novels-cs-en:
    task: pairs
    published: cs-en
    substitute: true
    source: novels-cs
    target: novels-en
    pairs: bilingual/dictionaries/cs-en.tsv
    extra_methods: &successors [procrustes+csls, vecmap+csls, auto, no-pairs, no-pairs-no-keys]
    spelling: &spelt [procrustes+csls, auto]
    note: &novels Stand-in data, novels and open dictionaries, with the 10,000 most frequent words.
  novels-de-en:
    task: pairs
    published: de-en
    substitute: true
    source: novels-de
    target: novels-en
    pairs: bilingual/dictionaries/de-en.tsv
    extra_methods: *successors
    spelling: *spelt
    note: *novels
  novels-fr-en:
    task: pairs
    published: fr-en
    substitute: true
    source: novels-fr
    target: novels-en
    pairs: bilingual/dictionaries/fr-en.tsv
    extra_methods: *successors
    spelling: *spelt
    note: *novels
  novels-ru-en:
    task: pairs
    published: ru-en
    substitute: true
    source: novels-ru
    target: novels-en
    pairs: bilingual/dictionaries/ru-en.tsv
    extra_methods: *successors
    spelling: *spelt
    note: *novels
  novels-ja-en:
    task: pairs
    published: ja-en
    substitute: true
    source: novels-ja
    target: novels-en
    pairs: bilingual/dictionaries/ja-en.tsv
    extra_methods: *successors
    spelling: *spelt
    note: *novels
  novels-hi-en:
    task: pairs
    published: hi-en
    substitute: true
    source: novels-hi
    target: novels-en
    pairs: bilingual/dictionaries/hi-en.tsv
    extra_methods: *successors
    spelling: *spelt
    note: *novels
  novels-en-cs:
    task: pairs
    source: novels-en
    target: novels-cs
    pairs: bilingual/dictionaries/cs-en.tsv
    swap: true
    note: *novels
  novels-en-de:
    task: pairs
    source: novels-en
    target: novels-de
    pairs: bilingual/dictionaries/de-en.tsv
    swap: true
    note: *novels
  novels-en-fr:
    task: pairs
    source: novels-en
    target: novels-fr
    pairs: bilingual/dictionaries/fr-en.tsv
    swap: true
    note: *novels
  novels-en-ru:
    task: pairs
    source: novels-en
    target: novels-ru
    pairs: bilingual/dictionaries/ru-en.tsv
    swap: true
    note: *novels
  novels-en-ja:
    task: pairs
    source: novels-en
    target: novels-ja
    pairs: bilingual/dictionaries/ja-en.tsv
    swap: true
    note: *novels
  novels-en-hi:
    task: pairs
    source: novels-en
    target: novels-hi
    pairs: bilingual/dictionaries/hi-en.tsv
    swap: true
    note: *novels
  awa:
    task: classes
    published: awa
    substitute: true
    source: awa-images
    target: awa-wiki2vec
    test_classes: images/awa/base/testclasses.txt
    extra_methods: &zero-shot [procrustes+csls, eszsl, sae, auto]
    note: Stand-in data, AwA's histogram features (not DeCAF) with Wikipedia2Vec labels.
  awa-glove:
    task: classes
    source: awa-images
    target: awa-glove
    test_classes: images/awa/base/testclasses.txt
    extra_methods: *zero-shot
    note: Stand-in data, AwA's histogram features (not DeCAF) with GloVe labels.
  caltech101:
    task: classes
    source: caltech101-images
    target: caltech101-glove
    test_classes: images/caltech101/testclasses.txt
    extra_methods: *zero-shot
    note: ResNet-18 features, from a network that has seen some test classes, with GloVe labels.
  abt-buy:
    task: linkage
    left: linkage/abt-buy/left.csv
    right: linkage/abt-buy/right.csv
    pairs: linkage/abt-buy/truth.tsv
    note: Made and labelled by Köpcke, Thor and Rahm.
  amazon-google:
    task: linkage
    left: linkage/amazon-google/left.csv
    right: linkage/amazon-google/right.csv
    pairs: linkage/amazon-google/truth.tsv
    note: Made and labelled by Köpcke, Thor and Rahm.
  dblp-acm:
    task: linkage
    left: linkage/dblp-acm/left.csv
    right: linkage/dblp-acm/right.csv
    pairs: linkage/dblp-acm/truth.tsv
    note: Made and labelled by Köpcke, Thor and Rahm.
  authors-han:
    task: names
    published: dblp
    records: authors/han.tsv
    names: 8
    records_per_name: 100
    note: Stand-in data, labelled by Han, Zha and Giles. 8 names x 100 records.
  authors-han-whole:
    task: names
    records: authors/han.tsv
    note: All records, labelled by Han, Zha and Giles.
  authors-kim:
    task: names
    published: dblp
    records: authors/kim.tsv
    names: 8
    records_per_name: 100
    note: Stand-in data, labelled by Han, Zha and Giles and corrected by Kim. 8 names x 100 records.
  authors-kim-whole:
    task: names
    records: authors/kim.tsv
    note: All records, labelled by Han, Zha and Giles and corrected by Kim.
