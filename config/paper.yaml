# Both papers at full size. It needs the internet, and a dry run prints the time, memory and disk: see
# docs/reproducing.md. None of these addresses has been tried live.
#
# Where a source is a list, the first is the paper's own, which has gone or has no direct address.
# It is used if a copy is in place under `data_dir`; otherwise the last, which is alive, is
# downloaded. The tables name the files used, and mark the published figures as from other
# data where they are.
#   Polyglot  https://sites.google.com/site/rmyeid/projects/polyglot
#   Ács       http://hlt.sztaki.hu/resources/dict/bylangpair/wiktionary_2013july/
#             (acs/de_en has German in its first column)
#   DeCAF     https://cvml.ista.ac.at/AwA/
run:
  - synthetic
  - cs-en
  - de-en
  - fr-en
  - ru-en
  - ja-en
  - hi-en
  - en-cs
  - en-de
  - en-fr
  - en-ru
  - en-ja
  - en-hi
  - awa
  - awa-unprojected
  - dblp

# Eight threads save days, at the price of vectors that differ from run to run.
word2vec: {dimensions: 500, window: 10, min_count: 5, epochs: 5, learning_rate: 0.05, threads: 8}

spaces:
  wikipedia-cs:
    corpus:
      - polyglot/cs_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.cs
    limit: 500000
  wikipedia-de:
    corpus:
      - polyglot/de_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.de
    limit: 500000
  wikipedia-fr:
    corpus:
      - polyglot/fr_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.fr
    limit: 500000
  wikipedia-ru:
    corpus:
      - polyglot/ru_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.ru
    limit: 500000
  wikipedia-ja:
    corpus:
      - polyglot/ja_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.ja
    limit: 500000
  wikipedia-hi:
    corpus:
      - polyglot/hi_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.hi
    limit: 500000
  wikipedia-en:
    corpus:
      - polyglot/en_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.en
    limit: 500000
  wikipedia-en-100d:
    corpus:
      - polyglot/en_wiki_text.tar.lzma
      - hf://datasets/wikimedia/wikipedia@b04c8d1ceb2f5cd4588862100d08de323dccfbaa/20231101.en
    limit: 500000
    word2vec: {dimensions: 100}
  awa-projected:
    features: &awa-features
      - awa/AwA-features-decaf.tar.bz2
      - https://cvml.ista.ac.at/AwA2/AwA2-features.zip
    classes: &awa-base https://cvml.ista.ac.at/AwA2/AwA2-base.zip
    project: 500
  awa-unprojected:
    features: *awa-features
    classes: *awa-base

experiments:
  cs-en:
    task: pairs
    source: wikipedia-cs
    target: wikipedia-en
    pairs: &cs-en
      - acs/cs_en
      - https://dl.fbaipublicfiles.com/arrival/dictionaries/cs-en.txt
    languages: [cs, en]
    published: cs-en
  de-en:
    task: pairs
    source: wikipedia-de
    target: wikipedia-en
    pairs: &de-en
      - acs/de_en
      - https://dl.fbaipublicfiles.com/arrival/dictionaries/de-en.txt
    languages: [de, en]
    published: de-en
  fr-en:
    task: pairs
    source: wikipedia-fr
    target: wikipedia-en
    pairs: &fr-en
      - acs/fr_en
      - https://dl.fbaipublicfiles.com/arrival/dictionaries/fr-en.txt
    languages: [fr, en]
    published: fr-en
  ru-en:
    task: pairs
    source: wikipedia-ru
    target: wikipedia-en
    pairs: &ru-en
      - acs/ru_en
      - https://dl.fbaipublicfiles.com/arrival/dictionaries/ru-en.txt
    languages: [ru, en]
    published: ru-en
  ja-en:
    task: pairs
    source: wikipedia-ja
    target: wikipedia-en
    pairs: &ja-en
      - acs/ja_en
      - https://dl.fbaipublicfiles.com/arrival/dictionaries/ja-en.txt
    languages: [ja, en]
    published: ja-en
  hi-en:
    task: pairs
    source: wikipedia-hi
    target: wikipedia-en
    pairs: &hi-en
      - acs/hi_en
      - https://dl.fbaipublicfiles.com/arrival/dictionaries/hi-en.txt
    languages: [hi, en]
    published: hi-en
  en-cs:
    task: pairs
    source: wikipedia-en
    target: wikipedia-cs
    pairs: *cs-en
    swap: true
    languages: [en, cs]
  en-de:
    task: pairs
    source: wikipedia-en
    target: wikipedia-de
    pairs: *de-en
    swap: true
    languages: [en, de]
  en-fr:
    task: pairs
    source: wikipedia-en
    target: wikipedia-fr
    pairs: *fr-en
    swap: true
    languages: [en, fr]
  en-ru:
    task: pairs
    source: wikipedia-en
    target: wikipedia-ru
    pairs: *ru-en
    swap: true
    languages: [en, ru]
  en-ja:
    task: pairs
    source: wikipedia-en
    target: wikipedia-ja
    pairs: *ja-en
    swap: true
    languages: [en, ja]
  en-hi:
    task: pairs
    source: wikipedia-en
    target: wikipedia-hi
    pairs: *hi-en
    swap: true
    languages: [en, hi]
  awa:
    task: classes
    source: awa-projected
    target: wikipedia-en
    test_classes: *awa-base
    published: awa
    note: The paper took its label vectors from the English Wikipedia of March 2015.
  awa-unprojected:
    task: classes
    source: awa-unprojected
    target: wikipedia-en-100d
    test_classes: *awa-base
    published: awa-unprojected
  dblp:
    task: names
    # A dated release, which stays as it is. dblp.org itself turns scripts away.
    records: https://drops.dagstuhl.de/storage/artifacts/dblp/xml/2026/dblp-2026-10-03.xml.gz
    abbreviate: true
    names: [D. Johnson, A. Gupta, J. Smith, R. Johnson, L. Zhang, H. Zhang, R. Jain, J. Mitchell]
    records_per_name: 100
    published: dblp
    note: The slides' eight names, drawn from DBLP of October 2026, where each has far more authors.
