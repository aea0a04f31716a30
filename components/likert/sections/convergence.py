"""How the sampling of every fit went."""

from collections.abc import Iterator
from functools import partial

from components.document import Block, Choice, Download, Plot, Table
from components.likert import tables
from components.likert.figures import checks
from components.likert.sections.parts import controls, marked, question, shown
from core.likert.fit_record import Fit
from core.likert.result import DIF_DRAWS_FILE, DRAWS_FILE, LikertResult
from core.likert.workflow.fits import PERSON_DRAWS
from core.tables.phrases import counted


def all_fits(result: LikertResult) -> dict[str, Fit]:
    """Each once, by step and model, the final ones first."""
    if not result.request.workflow:
        return {result.final.specification.label: result.final} if result.final else {}
    steps = {
        5: [result.final],
        6: [result.dif],
        1: [result.unmerged],
        2: result.dimensionality.fits,
        3: result.discrimination.fits,
        4: result.link.fits,
    }
    named: dict[tuple[str, str], tuple[str, Fit]] = {}
    for step, fits in steps.items():
        for fit in filter(None, fits):
            label = fit.specification.label
            named.setdefault((label, fit.answered.fingerprint), (f"Step {step}: {label}", fit))
    return dict(named.values())


def _traces(fits: dict[str, Fit]) -> Choice:
    pages = {}
    for name, fit in fits.items():
        parts = checks.trace_pages(fit.traces)
        for number, part in enumerate(parts, 1):
            pages[f"{name} ({number} of {len(parts)})" if len(parts) > 1 else name] = fit, part

    def blocks(name: str) -> Iterator[Block]:
        if name in pages:
            fit, part = pages[name]
            caption = "Thinned draws after warm-up. The chains should overlap like noise."
            draw = partial(checks.trace_plots, fit.traces, part)
            yield from shown(fit, [Plot("Traces of the hyperparameters", draw, caption)])

    options = {"none": "None", **{name: name for name in pages}}
    return Choice("traces", "Show traces", options, blocks, report_all=False)


def sampling(result: LikertResult) -> Iterator[Block]:
    fits, targets = all_fits(result), result.request.targets
    failed = sum(bool(fit.warnings) for fit in fits.values())
    verdict = f"{failed} of {counted(len(fits), 'fit')} cannot be relied on."
    sooner = any(fit.diagnostics.targets != targets for fit in fits.values())
    yield from question(
        f"Can the draws be trusted? Sampling goes on until R-hat is at most {targets.rhat} and "
        f"the effective sample size at least {targets.ess}, or until {targets.max_draws:,} draws "
        "per chain." + " Fits of a sample, which are only ranked, stop sooner." * sooner,
        verdict if failed else "Every fit met its targets, with no divergence." if fits else "",
    )
    if fits:
        yield Table("convergence", "Convergence", tables.convergence(fits))
        yield _traces(fits)
    if result.final:
        caption = (
            "The final fit as brms would report it, before standardising. Only the priors hold "
            "this scale, so its intervals are wider."
        )
        frame = tables.raw_parameters(result.final)
        yield from marked(result.final, [Table("parameters", "Raw parameters", frame, caption)])
    if result.complete:
        caption = (
            "A netCDF file, which arviz.from_netcdf opens. It holds every draw of the item and "
            f"hyper parameters, and up to {PERSON_DRAWS} of each person's."
        )
        yield Download("Draws of the final fit", DRAWS_FILE, caption)
        if result.dif:
            yield Download("Draws of the DIF fit", DIF_DRAWS_FILE)
    yield controls("panel", result, "priors")
