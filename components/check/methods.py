"""The account of a check that stands in a paper: every method, and every decision."""

from collections.abc import Iterator

from components.check import retest, summary
from components.measurement import persons
from components.measurement.references import REFERENCES
from components.measurement.wording import called, joined, named, spelt
from components.numerals import number
from components.score import occasions
from core.instrument.result import CheckResult
from core.likert.models import MODELS
from core.measurement.diagnostics.results import (
    LEAST_GROUP,
    SMALL_ESSD,
    SMALL_MISFIT,
    SMALL_RESIDUAL,
)
from core.slider.families.registry import FAMILIES
from core.tables.phrases import counted
from core.tables.reading import select

_BASES = {
    "turned": "was turned at our choice, so that the other end is high",
    "confirmed": "was chosen by us from the items' content",
    "key": "followed our key",
    "total": "followed a total score in the file",
    "marks": "followed the marks for reversal in the items' names",
    "majority": "followed the majority of the items",
    "toss-up": "was set arbitrarily, as the two sides are equally large",
}


def model_names(result: CheckResult) -> str:
    names = [MODELS[result.ordinal].label] if result.ordinal else []
    return "; ".join(names + ([FAMILIES[result.sliders].label] if result.sliders else [])) or "None"


class Account:
    """`text` has a paragraph a line, and `references` all that it cites."""

    def __init__(self, result: CheckResult) -> None:
        self._result, self._cited = result, set[str]()
        parts = [self._data, self._dimensions, self._keying]
        if result.instrument:
            parts += [self._model, self._structure, self._precision, self._groups, self._persons]
        parts.append(self._retest)
        self.text = "\n".join(filter(None, (" ".join(part()) for part in parts)))
        self.references = sorted(self._cited)

    def _cite(self, citation: str, reference: str = "") -> str:
        """From "Horn (1965)" to "(Horn, 1965)"."""
        self._cited.add(reference or REFERENCES[citation])
        return f"({citation.replace(' (', ', ').replace(')', '')})"

    def _retest(self) -> Iterator[str]:
        if repeats := self._result.repeats:
            yield retest.treatment(repeats)
        if retest.changes(self._result):
            self._cited.update(occasions.CITATIONS)
            yield occasions.METHOD

    def _data(self) -> Iterator[str]:
        result = self._result
        scales: dict[str, int] = {}
        for item in (own.item for own in result.items):
            form = f"{len(item.categories)} categories" if item.categories else "a slider"
            scale = f"{form} from {item.low:g} to {item.high:g}"
            scales[scale] = scales.get(scale, 0) + 1
        forms = joined(f"{count} with {scale}" for scale, count in scales.items())
        yield (
            f"We analysed the answers of {counted(result.respondents, 'person')} to "
            f"{counted(len(result.items), 'item')}"
            + (f" ({forms})." if len(scales) > 1 else f", each with {next(iter(scales))}.")
        )
        missing = sum(own.missing for own in result.items) / len(result.items)
        if missing:
            share = f"{missing:.1%}" if missing >= 0.001 else "under 0.1%"
            yield f"Of the answers, {share} were missing. We used all others and imputed none."
        for reason, words in (
            ("constant", "{} had no answers that differ, and could not be analysed."),
            ("dropped", "After inspecting the results, we left out {}."),
        ):
            if names := [own.item.name for own in result.left_out if own.reason == reason]:
                yield words.format(named(names))
        for pair in result.structure.redundant:
            yield (
                f"{named([pair.kept, pair.dropped])} correlated {number(pair.correlation)}, far "
                f"more than their trait explains, so {called(pair.dropped)} was left out."
            )
        yield f"The criteria were those of COSMIN {self._cite('Prinsen et al. (2018)')}."

    def _dimensions(self) -> Iterator[str]:
        result, structure = self._result, self._result.structure
        kinds = {own.item.kind for own in result.items}
        matrices = (
            [f"polychoric correlations {self._cite('Olsson (1979)')}"] if "likert" in kinds else []
        )
        matrices += ["correlations of the sliders' normal scores"] * ("slider" in kinds)
        yield (
            f"We explored the dimensions by parallel analysis {self._cite('Horn (1965)')} and "
            f"minimum-residual factors with oblimin rotation, on pairwise {joined(matrices)}. A "
            "factor was kept if three items loaded highest on it and above 0.3."
        )
        if result.request.traits:
            yield f"We asked for {spelt(result.request.traits, 'dimension')}."
        elif structure.overruled:
            yield "The answers contradicted the dimensions that the items' names suggest."
        elif structure.source == "names":
            yield "The dimensions were taken from the items' names, and tested against the answers."
        elif structure.source == "user":
            yield "We set the dimensions ourselves, and tested them against the answers."
        home = {own.item.name: own.item.dimension for own in result.items}
        if moved := select(result.request.moves, list(home)):
            moves = joined(f"{called(name)} to {home[name]}" for name in moved)
            yield f"After inspecting the results, we moved {moves}."
        if structure.placed:
            yield f"The answers placed {named(structure.placed)}, which had no dimension."
        if structure.no_trait:
            yield f"No common trait was found in {named(structure.no_trait)}, which got no scores."
        if len(structure.booklets) > 1:
            yield f"The items formed {spelt(len(structure.booklets), 'booklet')} with no link."

    def _directions(self) -> Iterator[str]:
        result, said = self._result, dict[str, list[str]]()
        for scale in result.traits:
            basis: str = result.structure.directions.get(scale.name, "")
            if scale.name in result.turned or scale.key in result.request.confirmed:
                basis = "turned" if scale.name in result.turned else "confirmed"
            said.setdefault(basis, []).append(scale.name)
        for basis, names in said.items():
            if basis in _BASES:
                yield f"The direction of {named(names)} {_BASES[basis]}."

    def _keying(self) -> Iterator[str]:
        result = self._result
        names = [own.item.name for own in result.items]
        flipped = select(result.request.flip, names)
        keyed = [
            item.name
            for item in (own.item for own in result.items)
            if item.name not in flipped
            and item.reversed ^ (item.name in result.reversed) ^ (item.dimension in result.turned)
        ]
        if keyed:
            yield f"Our key reversed {named(keyed)}."
        if result.reversed:
            yield f"For running against their dimension, we reversed {named(result.reversed)}."
        if flipped:
            yield f"After inspecting the results, we changed the direction of {named(flipped)}."
        yield from self._directions()

    def _model(self) -> Iterator[str]:
        result = self._result
        if result.ordinal:
            model = MODELS[result.ordinal]
            name = model.label.partition(",")[0].lower()
            shared = " with shared thresholds" * ("shared" in model.key)
            yield f"Likert items followed the {name} model{shared} {self._cite(model.citation)}."
        if result.sliders:
            family, choice = FAMILIES[result.sliders], result.choice
            source = self._cite(family.citation, family.reference)
            yield f"Sliders followed the model “{family.label}” {source}."
            if choice:
                sound = " whose solution was proper" * (next(iter(choice.behind)) != result.sliders)
                yield (
                    f"Of {spelt(len(choice.behind), 'model')} with a slope per item, it was the "
                    f"one{sound} that best predicted hidden answers in four folds."
                )
        if len(result.traits) > 1:
            yield (
                "Each item measured one of the correlated normal traits. Estimation was by "
                f"marginal maximum likelihood, with expectation propagation "
                f"{self._cite('Minka (2001)')}."
            )
        else:
            yield "Estimation was by marginal maximum likelihood, with a normal trait."
        yield "Scores are posterior means, and T = 50 + 10 × the score."

    def _structure(self) -> Iterator[str]:
        if self._result.fit:
            yield (
                "A confirmatory factor model was fitted to the same sample by diagonally weighted "
                "least squares, with a scaled and shifted test (WLSMV; "
                f"{self._cite('Asparouhov & Muthén (2010)')[1:]}."
            )
        if self._result.htmt is not None:
            yield f"HTMT {self._cite('Henseler et al. (2015)')} showed whether the traits differ."
        yield (
            f"Monotonicity was judged by Loevinger's H {self._cite('Mokken (1971)')}, and local "
            f"independence by Q3 {self._cite('Yen (1984)')} and by tetrad tests. Each item's "
            "answers were compared with those expected from the person's other answers. We flagged "
            f"a misfit of at least {SMALL_MISFIT} SD, and a residual correlation of at least "
            f"{SMALL_RESIDUAL} beyond that expected, if significant at 5% after Bonferroni's "
            "correction."
        )

    def _precision(self) -> Iterator[str]:
        yield (
            f"We report alpha {self._cite('Cronbach (1951)')} and omega "
            f"{self._cite('McDonald (1999)')} of the raw sums, with F intervals "
            f"{self._cite('Feldt (1965)')}. The reliability of the model's scores is their "
            "variance over that plus their mean posterior variance. It was lowered by as much as "
            "chance and overlapping items overstate it in simulated samples."
        )

    def _groups(self) -> Iterator[str]:
        if tested := [own.name for own in summary.groups(self._result) if own.tested]:
            levels = [level or "" for own in self._result.dif.values() for level in own.levels]
            halved = "Numbers with many values were split at their median. " * any(
                level.startswith("up to ") for level in levels
            )
            yield (
                f"Differential item functioning was tested by {named(tested)}, in groups of at "
                f"least {LEAST_GROUP} persons. "
                f"{halved}Each group had its own mean and SD, and purification found the anchors. "
                "An item was flagged if its location or slope differed at 5% after Bonferroni's "
                f"correction, and its unsigned ESSD {self._cite('Meade (2010)')} was at least "
                f"{SMALL_ESSD}. Scores were not adjusted."
            )

    def _persons(self) -> Iterator[str]:
        fit = self._result.person_fit
        if not (fit and persons.assessed(fit)):
            return
        hasty = f", or under {fit.least_pace:.2g} seconds an answer" if fit.least_pace else ""
        yield (
            "A person was flagged as careless for a low standardised log-likelihood "
            f"{self._cite('Drasgow et al. (1985)')}, or a long string of one answer{hasty}. The "
            "cut-offs for fit and strings were simulated from the model."
        )
        count = counted(int(fit.flagged.sum()), "flagged person")
        if self._result.request.without_flagged:
            yield f"We left out the {count} and repeated the analysis."
        else:
            yield "Nobody was left out for that."
