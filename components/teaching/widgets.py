"""The widgets for slider answers, and for what the check of a questionnaire reports."""

from components.teaching.curves import curve_widget
from components.teaching.densities import DENSITIES
from components.teaching.dimensions import DIMENSIONS
from components.teaching.fairness import FAIRNESS
from components.teaching.models import MODELS
from components.teaching.reliability import RELIABILITY
from components.teaching.scoring import SCORING

CURVES = {key: curve_widget(family) for key, family in MODELS.items()}

WIDGETS = (*CURVES.values(), DENSITIES, SCORING, RELIABILITY, DIMENSIONS, FAIRNESS)
