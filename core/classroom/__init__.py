"""A live class: its questions, its answers as a table, and what a fit says of them."""
