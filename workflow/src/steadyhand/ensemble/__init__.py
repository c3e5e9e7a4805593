"""The networks and the search that whitened_bc and tuned_bc share."""
