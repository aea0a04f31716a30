"""Equations as MathML, which browsers typeset themselves, with no script to download."""

from functools import cache

from dash import html

from components.elements import aria, data


@cache
def mathml(latex: str) -> str:
    from latex2mathml.converter import convert

    # The converter knows no `gathered`, and takes `\sim` for a letter without space around it.
    markup = convert(latex.replace("{gathered}", "{matrix}"), display="block")
    return markup.replace("<mi>&#x0007E;</mi>", "<mo>∼</mo>")


def equation(latex: str) -> html.Div:
    """Dash has no MathML elements, so `assets/widgets.js` puts the markup in."""
    attributes = {**data(mathml=mathml(latex)), **aria(label="Equation")}
    return html.Div(className="equation", role="group", tabIndex=0, **attributes)
