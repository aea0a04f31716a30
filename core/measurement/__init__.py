"""What every kind of item shares: dimensions, keying, the marginal engine, scores."""
