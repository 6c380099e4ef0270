"""Tasks, corpora and scoring; the experiment; the speed and flow benchmarks."""
