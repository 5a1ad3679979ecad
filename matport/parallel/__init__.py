"""The threads behind `parfor`, and the limit on BLAS's own threads."""
