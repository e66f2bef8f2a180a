"""One model fitted to many data sets: each by itself, or all together with shared parameters."""
