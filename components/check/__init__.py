"""The check of a questionnaire as it is read, changed and reported."""
