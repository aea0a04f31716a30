# Writes ordinal_reference.json: mirt's one-trait fits of likert_simulated.csv. Run it in this folder.
suppressMessages(library(mirt))
table <- read.csv("likert_simulated.csv")
answers <- table[setdiff(names(table), c("id", "group"))]
settings <- list(SE = TRUE, SE.type = "Oakes", TOL = 1e-8, quadpts = 101, verbose = FALSE,
                 technical = list(NCYCLES = 20000))

# `items(point)` gives a row per item: its slope, then its logits at 0, on a trait of SD 1.
summarise <- function(fit, items) {
  point <- extract.mirt(fit, "parvec")
  slopes <- sapply(seq_along(point), function(k) {
    nudge <- 1e-6 * (seq_along(point) == k)
    c(items(point + nudge) - items(point - nudge)) / 2e-6
  })
  values <- items(point)
  errors <- matrix(sqrt(rowSums(slopes %*% vcov(fit) * slopes)), nrow(values))
  list(log_likelihood = extract.mirt(fit, "logLik"), slopes = values[, 1], slope_errors = errors[, 1],
       intercepts = values[, -1, drop = FALSE], intercept_errors = errors[, -1, drop = FALSE])
}
fit <- function(data, type) do.call(mirt, c(list(data, 1, type), settings))
rows <- function(point) matrix(point, ncol(answers), byrow = TRUE)
steps <- function(totals) totals - cbind(0, totals[, -ncol(totals)])

found <- list(
  grm = summarise(fit(answers, "graded"), rows),
  binary = summarise(fit(1 * (answers > 1), "2PL"), rows),
  gpcm = summarise(fit(answers, "gpcm"), function(p) cbind(rows(p)[, 1], steps(rows(p)[, -1]))),
  pcm = summarise(fit(answers, "Rasch"), function(p) cbind(sqrt(tail(p, 1)), steps(rows(head(p, -1))))),
  rsm = summarise(fit(answers, "rsm"), function(p) {
    cbind(sqrt(tail(p, 1)), outer(c(0, p[4:(length(p) - 1)]), -p[1:3], "+"))
  })
)

# The second group has its own mean and variance, and its own slope for calm_2.
own <- which(names(answers) == "calm_2")
others <- paste(setdiff(seq_along(answers), own), collapse = ",")
model <- sprintf("F = 1-%d\nCONSTRAINB = (%s, a1)", ncol(answers), others)
invariance <- c("intercepts", "free_means", "free_var")
groups <- do.call(multipleGroup, c(list(answers, model, table$group, invariance = invariance), settings))
found$groups <- summarise(groups, function(p) {
  items <- rows(head(p, -3))[sort(c(seq_along(answers), own)), ]
  items[own + 1, 1] <- p[length(p) - 2]
  items
})
last <- tail(extract.mirt(groups, "parvec"), 2)
found$groups$group <- c(last[1], sqrt(last[2]))
found$groups$group_errors <- unname(tail(sqrt(diag(vcov(groups))), 2)) * c(1, 0.5 / sqrt(last[2]))
found$source <- paste("mirt", packageVersion("mirt"))
writeLines(jsonlite::toJSON(found, digits = 5, auto_unbox = TRUE), "ordinal_reference.json")
