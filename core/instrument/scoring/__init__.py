"""Scoring new respondents on a saved instrument, as a kind of analysis."""
