"""One look for every page, plot and report."""

from typing import Any

# Whatever a plot draws in INK, MUTED or GRID is recoloured by `assets/theme.css` in dark mode, so
# no figure needs to know the colour scheme.
INK = "#212529"
MUTED = "#6b7280"
GRID = "#e5e7eb"
ACCENT = "#4c6ef5"
WARNING = "#d55e00"
NEUTRAL = "#9aa3af"

# Okabe and Ito's colours, then some of Paul Tol's: apart for colour-blind readers, and of a
# lightness that shows on white and on near-black.
PALETTE = (
    "#d55e00",
    "#0f7fc4",
    "#56b4e9",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#8b72d9",
    "#999933",
    "#44aa99",
    "#cc4466",
)
_DASHES = (
    *("dash", "solid", "dot", "dashdot", "longdash"),
    *("longdashdot", "solid", "dash", "dot", "solid"),
)
_SYMBOLS = ("square", "circle", "triangle-up", "diamond", "triangle-down", "x", "cross", "star")

FONT = "Inter, system-ui, -apple-system, 'Segoe UI', sans-serif"

MANTINE: dict[str, Any] = {
    "primaryColor": "indigo",
    "primaryShade": {"light": 8, "dark": 8},
    "fontFamily": FONT,
    "headings": {"fontFamily": FONT, "fontWeight": "650"},
    "defaultRadius": "md",
    "cursorType": "pointer",
}

_AXIS = {
    "automargin": True,
    "gridcolor": GRID,
    "linecolor": GRID,
    "zeroline": False,
    "tickfont": {"color": MUTED},
    "title": {"standoff": 10, "font": {"size": 13}},
}

TEMPLATE: dict[str, Any] = {
    "layout": {
        "font": {"family": FONT, "size": 13, "color": INK},
        "colorway": list(PALETTE),
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {"l": 10, "r": 14, "t": 30, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"font": {"family": FONT}, "namelength": -1},
        # A finger on a plot scrolls the page. The mode bar still offers zooming.
        "dragmode": False,
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": NEUTRAL, "activecolor": ACCENT},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def colour(position: int) -> str:
    """The colour of the model, link or series at this position in its registry."""
    return PALETTE[position % len(PALETTE)]


def line(position: int, width: float = 2.5) -> dict[str, Any]:
    return {"color": colour(position), "dash": _DASHES[position % len(_DASHES)], "width": width}


def marker(position: int, size: float = 9) -> dict[str, Any]:
    return {"color": colour(position), "symbol": _SYMBOLS[position % len(_SYMBOLS)], "size": size}


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
