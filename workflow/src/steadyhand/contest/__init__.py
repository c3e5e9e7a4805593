"""`compare`: fit or load policies, score them on unseen episodes, and report."""
