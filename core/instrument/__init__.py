"""A questionnaire as a whole, whatever kinds of item it has."""
