"""A reader for each layout of a user's corpus. Each yields the same `rows.Row`."""
