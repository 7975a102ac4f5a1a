"""Single ops and small blocks at realistic sizes, for finding cliffs in speed."""
