"""How a number is written in a sentence, a label or a table."""

import math
import re


def number(value: float, style: str = ".2f") -> str:
    """With a true minus sign, and none on a zero. `style` is like .3f, ,.1f, +.2f or .0%."""
    if not math.isfinite(value):
        return "undefined"
    sign = "+" if style.startswith("+") else ""
    return f"{value:{sign}z{style.removeprefix('+')}}".replace("-", "−")


def bare(text: str) -> str:
    """Without the zero before a decimal point, as APA style has numbers that cannot pass 1."""
    return re.sub(r"\b0\.(?=\d)", ".", text)
