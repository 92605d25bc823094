"""The figures of a run, in seaborn. Each function returns a drawing and its caption."""
