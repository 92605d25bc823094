# Every mapping and every correction, on data that needs nothing but the install. With the
# nonlinear mappings in both directions, it also draws the figure on whether the direction matters.
# To use it on other data, name that config first:
#
#   snakemake --cores 2 --configfile config/benchmark.yaml config/methods.yaml \
#     --config data_dir=../shared/data run=novels-de-en
run: [synthetic, wiki-sample]
methods:
  - ridge-xy
  - ridge-xy+nicdm
  - ridge-xy+csls
  - ridge-xy+local-scaling
  - ridge-xy+mutual-proximity
  - ridge-xy+inverted-softmax
  - ridge-yx
  - ridge-yx-whitened
  - cca
  - cca+nicdm
  - kernel-ridge-xy
  - kernel-ridge-yx
  - network-xy
  - network-yx
  - procrustes+csls
  - vecmap+csls
  - eszsl
  - sae
  - robust-procrustes+csls
  - self-learning+csls
  - kernel-ridge+csls
  - ensemble+csls
  - contrastive+csls
  - auto
  - auto+sinkhorn
