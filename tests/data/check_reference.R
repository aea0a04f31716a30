# Writes check_reference.json. Run it in this folder: Rscript check_reference.R PUBLIC_DATA
suppressMessages({library(lavaan); library(psych); library(jsonlite)})

# Loevinger's H by its definition, for a complete table.
scalability <- function(answers) {
  apart <- function(x) cov(x) - diag(diag(cov(x)))
  rowSums(apart(answers)) / rowSums(apart(apply(answers, 2, sort)))
}

classical <- function(answers) {
  own <- suppressMessages(suppressWarnings(psych::alpha(answers, warnings = FALSE)))
  loadings <- fa(answers, 1, fm = "minres")$loadings[, 1]
  sds <- apply(answers, 2, sd, na.rm = TRUE)
  list(
    alpha = own$total$raw_alpha,
    feldt = c(own$feldt$lower.ci[[1]], own$feldt$upper.ci[[1]]),
    item_rest = own$item.stats$r.drop,
    alpha_without = own$alpha.drop$raw_alpha,
    omega = sum(loadings * sds)^2 / sum(cov(answers, use = "pairwise")),
    scalability = if (!anyNA(answers)) unname(scalability(answers))
  )
}

reference <- function(answers, dimensions, reverse = NULL) {
  answers[reverse] <- lapply(answers[reverse], function(x) max(x, na.rm = TRUE) + 1 - x)
  items <- unlist(dimensions, use.names = FALSE)
  model <- paste0("f", seq_along(dimensions), " =~ ", sapply(dimensions, paste, collapse = " + "))
  fit <- suppressWarnings(cfa(model, answers[items], ordered = TRUE, missing = "pairwise",
                              estimator = "WLSMV", std.lv = TRUE))
  indices <- c(chi_square = "chisq.scaled", degrees = "df", cfi = "cfi.scaled", tli = "tli.scaled",
               rmsea = "rmsea.scaled", low = "rmsea.ci.lower.scaled",
               high = "rmsea.ci.upper.scaled", srmr = "srmr")
  list(
    dimensions = dimensions,
    fit = as.list(setNames(as.vector(fitMeasures(fit, indices)[indices]), names(indices))),
    loadings = as.list(rowSums(lavInspect(fit, "std")$lambda)),
    scales = lapply(dimensions, function(own) classical(answers[own]))
  )
}

by_stem <- function(items) split(items, sub("_?[0-9]+$", "", items))

traits <- read.csv("faults/fits/groups-differ-by-trait.csv")[-(1:2)]
gaps <- traits
gaps[(row(gaps) + 2 * col(gaps)) %% 5 == 0] <- NA
binary <- as.data.frame(Map(function(x, cut) +(x > cut), traits, 2:4))
dimensions <- by_stem(names(traits))
joined <- list(one = c(dimensions$anx, dimensions$con), other = dimensions$ext)

public <- function(name) read.csv(file.path(commandArgs(TRUE), name))
bfi <- public("likert/psych_bfi.csv")
anxiety <- public("instrument/promis_anxiety_groups.csv")

write_json(
  list(
    versions = sapply(c("lavaan", "psych"), function(name) paste(name, packageVersion(name))),
    traits = reference(traits, dimensions),
    joined = reference(traits, joined),
    gaps = reference(gaps, dimensions),
    binary = reference(binary, dimensions),
    psych_bfi = reference(bfi, by_stem(grep("^[ACENO][1-5]$", names(bfi), value = TRUE)),
                          c("A1", "C4", "C5", "E1", "E2", "O2", "O5")),
    promis_anxiety_groups = reference(anxiety, list(all = paste0("R", 1:29)))
  ),
  "check_reference.json", digits = 5, auto_unbox = TRUE, null = "null"
)
