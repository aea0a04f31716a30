"""Posterior draws as a netCDF file, which `arviz.from_netcdf` opens."""

import io
from typing import Any

import numpy as np

from core.likert.fit_record import Draws, Variable


def to_netcdf(draws: Draws) -> bytes:
    """The groups `posterior` and `sample_stats`, and `persons`, which has only some draws."""
    # Not through xarray, which would bring pandas into the process that only coordinates.
    import h5netcdf

    content = io.BytesIO()
    with h5netcdf.File(content, "w") as file:
        _fill(file.create_group("posterior"), draws.posterior)
        _fill(file.create_group("sample_stats"), draws.sample_stats)
        _fill(file.create_group("persons"), {"score": draws.persons}, draws.person_stride)
    return content.getvalue()


def _fill(group: Any, variables: dict[str, Variable], stride: int = 1) -> None:
    import h5py

    for name, variable in variables.items():
        values = variable.values
        axes = {"chain": np.arange(len(values)), "draw": stride * np.arange(values.shape[1])}
        axes |= {axis: np.array(own, h5py.string_dtype()) for axis, own in variable.axes.items()}
        for axis, labels in axes.items():
            if axis not in group.dimensions:
                group.dimensions[axis] = len(labels)
                group.create_variable(axis, (axis,), data=labels)
        if values.dtype == bool:
            # netCDF has no such type. This is how xarray marks one.
            flags = group.create_variable(name, tuple(axes), data=values.astype(np.int8))
            flags.attrs["dtype"] = "bool"
        else:
            group.create_variable(name, tuple(axes), data=values)
