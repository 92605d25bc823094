"""Zero-shot classification: `ZeroShotClassifier` and its calibration."""
