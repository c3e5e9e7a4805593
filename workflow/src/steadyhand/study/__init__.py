"""From scores to a paper: theory, summaries, figures and the report."""
