# Enough of the workflow to show that an install is whole.
run: [synthetic]
methods: [ridge-xy+nicdm, ridge-yx]
folds: 2
experiments:
  synthetic: {size: 300, latent: 40, dimensions: 20}
