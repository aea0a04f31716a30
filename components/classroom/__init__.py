"""The live class: its set-up, the projector and the phones."""
