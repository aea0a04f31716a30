# Seconds that mirt's MH-RM and lavaan's WLSMV take for correlated traits, with standard errors.
# The file's columns are items, each named by its trait's letter and a number. Then mirt's slopes.
suppressMessages({library(mirt); library(lavaan)})
answers <- read.csv(commandArgs(trailingOnly = TRUE)[1])
members <- split(names(answers), substr(names(answers), 1, 1))
spelt <- function(sign, between) paste(names(members), sign, sapply(members, paste, collapse = between))

model <- c(spelt("=", ","), paste("COV =", paste(names(members), collapse = "*")))
irt <- system.time(
  fit <- mirt(answers, paste(model, collapse = "\n"), "graded", method = "MHRM", SE = TRUE, verbose = FALSE)
)
factors <- system.time(
  cfa(paste(spelt("=~", "+"), collapse = "\n"), answers, ordered = TRUE, missing = "pairwise")
)
slopes <- rowSums(coef(fit, simplify = TRUE)$items[, seq_along(members)])
cat(irt[["elapsed"]], factors[["elapsed"]], slopes, "\n")
