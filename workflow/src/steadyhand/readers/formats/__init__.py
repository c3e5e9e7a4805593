"""One module a file format. Each describes a file and loads columns from it."""
