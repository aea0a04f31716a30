"""Progress from inside a fit, which cannot know how many iterations remain."""

from contextvars import ContextVar

from core.work import checkpoint

_reached: ContextVar[float] = ContextVar("reached", default=0.0)


def reach(fraction: float) -> None:
    """Say how much of this call is done."""
    _reached.set(fraction)
    checkpoint(fraction)


def heartbeat() -> None:
    """Repeat that, so that a long fit can be cancelled."""
    checkpoint(_reached.get())
