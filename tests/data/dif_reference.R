# DIF by age in the PROMIS anxiety bank, by lordif's method without purification: ordinal logistic
# regressions on graded-model scores. Rscript dif_reference.R PATH/promis_anxiety_groups.csv
table <- read.csv(commandArgs(TRUE))
items <- table[grep("^R[0-9]+$", names(table))]
theta <- mirt::fscores(mirt::mirt(items, 1, verbose = FALSE))[, 1]
age <- factor(table$age)
found <- t(sapply(items, function(answers) {
  fit <- function(formula) deviance(MASS::polr(formula))
  y <- factor(answers)
  gain <- fit(y ~ theta) - fit(y ~ theta * age)
  c(p = pchisq(gain, 2, lower.tail = FALSE), delta_r2 = gain / fit(y ~ 1))
}))
print(signif(head(found[order(found[, "p"]), ], 8), 3))
