"""The installation's settings, each from a `SCALEWRIGHT_*` environment variable."""

import os
from pathlib import Path
from typing import Self

from platformdirs import user_data_path
from pydantic import Field, field_validator

from core.errors import InputError
from core.records import Record
from core.runs.cores import cores


class Settings(Record):
    home: Path = Field(default_factory=lambda: user_data_path("scalewright", appauthor=False))
    hosts: str = ""
    """Names, separated by commas, under which the server may be reached beside its own."""
    prefix: str = "/"
    """The path under which a proxy serves the app."""
    workers: int = Field(default_factory=lambda: min(cores(), 6) + 1, ge=1)
    """Of the embedded cluster. One more than the cores, because long fits leave one free."""
    scheduler: str = ""
    """The address of an existing Dask scheduler, in place of the embedded cluster."""
    visitor_jobs: int = Field(30, ge=1)
    visitor_analyses: int = Field(1000, ge=1)
    visitor_megabytes: int = Field(2000, ge=1)

    @field_validator("prefix")
    @classmethod
    def _between_slashes(cls, prefix: str) -> str:
        return f"/{prefix.strip('/')}/".replace("//", "/")

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @classmethod
    def from_environment(cls) -> Self:
        values = {name: os.environ.get(f"SCALEWRIGHT_{name.upper()}") for name in cls.model_fields}
        try:
            return cls.checked(**{name: value for name, value in values.items() if value})
        except InputError as error:
            raise InputError(f"A SCALEWRIGHT_* setting is wrong. {error}") from None
