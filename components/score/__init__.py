"""Saved instruments and their scores, as pages and documents show them."""
