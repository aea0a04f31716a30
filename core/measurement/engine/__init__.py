"""Marginal likelihood for blocks of items on any number of correlated traits."""
