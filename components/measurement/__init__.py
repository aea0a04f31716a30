"""Sentences, plots and tables about traits and items, for every analysis."""
