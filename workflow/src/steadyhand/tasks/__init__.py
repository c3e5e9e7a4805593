"""Control problems, one file each, found by file name. docs/extending.md describes the contract."""
