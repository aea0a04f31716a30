"""Optimisation, compilation and estimates. It knows no psychometrics."""
