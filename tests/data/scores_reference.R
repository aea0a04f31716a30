# Writes scores_reference.json: mirt's EAP scores of simulated answers under known parameters.
suppressMessages(library(mirt))
set.seed(1)
a <- round(runif(6, 0.8, 3.5), 2)
b <- round(outer(rnorm(6, 0.3, 0.7), c(-1.2, -0.4, 0.4, 1.2), "+"), 2)
answers <- simdata(matrix(a), -a * b, 200, itemtype = "graded") + 1
answers[sample(length(answers), 120)] <- NA
colnames(answers) <- paste0("q", 1:6)
values <- mirt(answers, 1, "graded", pars = "values")
values$value[values$class == "graded"] <- t(cbind(a, -a * b))
values$est <- FALSE
model <- mirt(answers, 1, "graded", pars = values, verbose = FALSE)
scores <- fscores(model, full.scores.SE = TRUE, quadpts = 241)[1:40, ]

list_of <- function(x) paste0("[", paste(ifelse(is.na(x), "null", x), collapse = ","), "]")
object_of <- function(x) paste0("{", paste0('"', names(x), '":', x, collapse = ","), "}")
columns <- function(x) object_of(sapply(as.data.frame(x), list_of))
parameters <- data.frame(item = paste0('"q', 1:6, '"'), a = a, b = b)
names(parameters)[3:6] <- paste0("b", 1:4)
writeLines(object_of(c(
  mirt = paste0('"', packageVersion("mirt"), '"'),
  parameters = columns(parameters),
  answers = columns(answers[1:40, ]),
  scores = list_of(round(scores[, 1], 6)),
  sds = list_of(round(scores[, 2], 6))
)), "scores_reference.json")
