"""A saved instrument as a kind of analysis: its tables, and its short forms."""
