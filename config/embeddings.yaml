# Today's work, on pretrained models' vectors: search, matching sentences, and naming unseen classes.
#   snakemake --cores 2 --configfile config/embeddings.yaml --config data_dir=../shared/data
# It needs the `encode` extra, and fetches four models from huggingface.co.
run:
  [cranfield, cosqa, obliqa, xquad, medquad, xquad-e5, medquad-e5, medquad-migration, ntrex-cym,
   ntrex-eus, ntrex-swa, grocery, banking77]
methods: [identity, identity+csls, self-adapter+csls, auto]
theory: false

spaces:
  medquad-questions:
    {texts: retrieval/medquad/queries.jsonl, model: &minilm sentence-transformers/all-MiniLM-L6-v2}
  medquad-passages: {texts: retrieval/medquad/corpus.jsonl, model: *minilm}
  medquad-questions-e5:
    {texts: retrieval/medquad/queries.jsonl, model: &e5 intfloat/e5-small-v2, prompt: "query: "}
  medquad-passages-e5: {texts: retrieval/medquad/corpus.jsonl, model: *e5, prompt: "passage: "}
  xquad-questions: {texts: retrieval/xquad/queries.jsonl, model: *minilm}
  xquad-passages: {texts: retrieval/xquad/corpus.jsonl, model: *minilm}
  xquad-questions-e5: {texts: retrieval/xquad/queries.jsonl, model: *e5, prompt: "query: "}
  xquad-passages-e5: {texts: retrieval/xquad/corpus.jsonl, model: *e5, prompt: "passage: "}
  cranfield-questions: {texts: retrieval/cranfield/queries.jsonl, model: *minilm}
  cranfield-passages: {texts: retrieval/cranfield/corpus.jsonl, model: *minilm}
  cosqa-questions: {texts: retrieval/cosqa/queries.jsonl, model: *minilm}
  cosqa-passages: {texts: retrieval/cosqa/corpus.jsonl, model: *minilm}
  obliqa-questions: {texts: retrieval/obliqa/queries.jsonl, model: *minilm}
  obliqa-passages: {texts: retrieval/obliqa/corpus.jsonl, model: *minilm}

  ntrex-eng:
    texts: sentences/ntrex/eng.txt
    model: &multilingual sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  ntrex-cym: {texts: sentences/ntrex/cym.txt, model: *multilingual}
  ntrex-eus: {texts: sentences/ntrex/eus.txt, model: *multilingual}
  ntrex-swa: {texts: sentences/ntrex/swa.txt, model: *multilingual}

  grocery-photos: {images: images/grocery/photos, model: facebook/dinov2-small}
  grocery-classes:
    texts: images/grocery/classes.csv
    column: "{class:words} ({kind}). {description}"
    key_column: class
    model: *minilm
  banking77-questions: {texts: sentences/banking77/test.csv, model: *minilm}
  banking77-intents:
    texts: sentences/banking77/test.csv
    column: "{category:words}"
    key_column: category
    model: *minilm

experiments:
  medquad: &medquad
    task: retrieval
    source: medquad-questions
    target: medquad-passages
    pairs: retrieval/medquad/qrels/test.tsv
    train_pairs: retrieval/medquad/qrels/train.tsv
    extra_methods: &words [bm25, rank-fusion, retriever-alone, retriever, retriever-answers]
    note: MedQuAD's questions and answers (Ben Abacha and Demner-Fushman, 2019).
  medquad-e5: {<<: *medquad, source: medquad-questions-e5, target: medquad-passages-e5}
  xquad: &xquad
    task: retrieval
    source: xquad-questions
    target: xquad-passages
    pairs: retrieval/xquad/qrels/test.tsv
    train_pairs: retrieval/xquad/qrels/train.tsv
    extra_methods: *words
    note: XQuAD's English questions, and the sentences that answer them (Artetxe et al., 2020).
  xquad-e5: {<<: *xquad, source: xquad-questions-e5, target: xquad-passages-e5}
  cranfield:
    <<: *medquad
    source: cranfield-questions
    target: cranfield-passages
    pairs: retrieval/cranfield/qrels/test.tsv
    train_pairs: retrieval/cranfield/qrels/train.tsv
    note: The Cranfield abstracts on aeronautics (Cleverdon and colleagues, 1966).
  cosqa:
    <<: *medquad
    source: cosqa-questions
    target: cosqa-passages
    pairs: retrieval/cosqa/qrels/test.tsv
    train_pairs: retrieval/cosqa/qrels/train.tsv
    note: CoSQA's web queries for Python functions (Huang et al., 2021).
  obliqa:
    <<: *medquad
    source: obliqa-questions
    target: obliqa-passages
    pairs: retrieval/obliqa/qrels/test.tsv
    train_pairs: retrieval/obliqa/qrels/train.tsv
    note: ObliQA's financial rules, with model-written questions (Gokhan et al., 2024).

  medquad-migration:
    task: migration
    old: medquad-passages
    new: medquad-passages-e5
    queries: medquad-questions-e5
    old_queries: medquad-questions
    pairs: retrieval/medquad/qrels/test.tsv
    train_pairs: retrieval/medquad/qrels/train.tsv
    note: MedQuAD, from all-MiniLM-L6-v2 to e5-small-v2.

  ntrex-cym: &ntrex
    task: retrieval
    source: ntrex-cym
    target: ntrex-eng
    note: News sentences against their English originals, from NTREX (Federmann et al., 2022).
  ntrex-eus: {<<: *ntrex, source: ntrex-eus}
  ntrex-swa: {<<: *ntrex, source: ntrex-swa}

  grocery:
    task: classes
    source: grocery-photos
    target: grocery-classes
    inductive: true
    methods: [ridge-xy, ridge-yx, eszsl, auto]
    note: Photos of groceries against their descriptions (Klasson et al., 2019).
  banking77:
    task: classes
    source: banking77-questions
    target: banking77-intents
    inductive: true
    methods: [identity, ridge-xy, ridge-yx, eszsl, auto]
    note: Customers' questions against the names of their intents (Casanueva et al., 2020).
