"""Reading people's logs: `dispatch.read` opens any of the formats in `formats`."""
