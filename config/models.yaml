# The token embeddings of two language models, matched on the words that both have. It needs
# huggingface.co and the `models` extra.
run: [minilm-distilgpt2]

spaces:
  minilm: {model: sentence-transformers/all-MiniLM-L6-v2}
  distilgpt2: {model: distilbert/distilgpt2}

experiments:
  minilm-distilgpt2:
    task: pairs
    source: minilm
    target: distilgpt2
    test_share: 0.93
    extra_methods: [procrustes+csls, auto]
    note: About 1,000 of the 14,000 common words are the training pairs, and the rest the test.
