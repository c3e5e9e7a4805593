"""Safe writes, and the container that policies and demonstrations are stored in."""
