"""One file a figure. Each draws from tables alone."""
