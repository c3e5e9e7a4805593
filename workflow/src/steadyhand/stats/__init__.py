"""Statistics that several parts need, each written once."""
