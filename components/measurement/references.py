"""Where the methods were published: the citation in the text -> the reference in full."""

from core.slider.families.references import SAMEJIMA_GRADED

REFERENCES = {
    "Andrich (1978)": "Andrich, D. (1978). A rating formulation for ordered response categories. "
    "Psychometrika, 43, 561–573.",
    "Asparouhov & Muthén (2010)": "Asparouhov, T., & Muthén, B. (2010). Simple second order "
    "chi-square correction. Mplus technical appendix. Muthén & Muthén.",
    "Cronbach (1951)": "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of "
    "tests. Psychometrika, 16, 297–334.",
    "Drasgow et al. (1985)": "Drasgow, F., Levine, M. V., & Williams, E. A. (1985). "
    "Appropriateness measurement with polychotomous item response models and standardized indices. "
    "British Journal of Mathematical and Statistical Psychology, 38, 67–86.",
    "Feldt (1965)": "Feldt, L. S. (1965). The approximate sampling distribution of "
    "Kuder-Richardson reliability coefficient twenty. Psychometrika, 30, 357–370.",
    "Henseler et al. (2015)": "Henseler, J., Ringle, C. M., & Sarstedt, M. (2015). A new criterion "
    "for assessing discriminant validity in variance-based structural equation modeling. Journal "
    "of the Academy of Marketing Science, 43, 115–135.",
    "Horn (1965)": "Horn, J. L. (1965). A rationale and test for the number of factors in factor "
    "analysis. Psychometrika, 30, 179–185.",
    "Masters (1982)": "Masters, G. N. (1982). A Rasch model for partial credit scoring. "
    "Psychometrika, 47, 149–174.",
    "McDonald (1999)": "McDonald, R. P. (1999). Test theory: A unified treatment. Erlbaum.",
    "Meade (2010)": "Meade, A. W. (2010). A taxonomy of effect size measures for the differential "
    "functioning of items and scales. Journal of Applied Psychology, 95, 728–743.",
    "Minka (2001)": "Minka, T. P. (2001). Expectation propagation for approximate Bayesian "
    "inference. Proceedings of the 17th Conference on Uncertainty in Artificial Intelligence, "
    "362–369.",
    "Mokken (1971)": "Mokken, R. J. (1971). A theory and procedure of scale analysis. Mouton.",
    "Muraki (1990)": "Muraki, E. (1990). Fitting a polytomous item response model to Likert-type "
    "data. Applied Psychological Measurement, 14, 59–71.",
    "Muraki (1992)": "Muraki, E. (1992). A generalized partial credit model: Application of an EM "
    "algorithm. Applied Psychological Measurement, 16, 159–176.",
    "Olsson (1979)": "Olsson, U. (1979). Maximum likelihood estimation of the polychoric "
    "correlation coefficient. Psychometrika, 44, 443–460.",
    "Prinsen et al. (2018)": "Prinsen, C. A. C., Mokkink, L. B., Bouter, L. M., Alonso, J., "
    "Patrick, D. L., de Vet, H. C. W., & Terwee, C. B. (2018). COSMIN guideline for systematic "
    "reviews of patient-reported outcome measures. Quality of Life Research, 27, 1147–1157.",
    "Samejima (1969)": SAMEJIMA_GRADED,
    "Yen (1984)": "Yen, W. M. (1984). Effects of local item dependence on the fit and equating "
    "performance of the three-parameter logistic model. Applied Psychological Measurement, 8, "
    "125–145.",
}
