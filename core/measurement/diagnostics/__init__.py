"""What a fitted model shows of its items, pairs, groups and persons, whatever the model."""
