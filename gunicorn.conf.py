"""Gives `gunicorn app:server` the settings that `scalewright serve` uses."""

from components.web.servers import GUNICORN

globals().update(GUNICORN)
