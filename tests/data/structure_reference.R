# Writes structure_reference.json. Run it in this folder: Rscript structure_reference.R
suppressMessages({library(lavaan); library(psych); library(jsonlite)})

latent <- function(answers, ordered = names(answers)) {
  unname(unclass(suppressWarnings(lavCor(answers, ordered = ordered, missing = "pairwise"))))
}

likert <- read.csv("likert_simulated.csv")[-(1:2)]
sliders <- read.csv("slider_simulated.csv")[-1]
traits <- read.csv("faults/fits/groups-differ-by-trait.csv")[-(1:2)]

# Cut so that some tables have an empty cell.
binary <- as.data.frame(Map(function(x, cut) +(x > cut), sliders, c(10, 30, 50, 60, 80, 90)))
mixed <- sliders
mixed[4:6] <- lapply(sliders[4:6], findInterval, c(20.5, 40.5, 60.5, 80.5))

rho <- polychoric(traits, correct = 0, smooth = FALSE)$rho
rotated <- fa(rho, 3, fm = "minres", rotate = "oblimin")

write_json(
  list(
    versions = sapply(c("lavaan", "psych", "GPArotation"),
                      function(name) paste(name, packageVersion(name))),
    likert = latent(likert),
    binary = latent(binary),
    mixed = latent(mixed, names(mixed)[4:6]),
    psych_polyserial = unname(t(polyserial(mixed[1:3], mixed[4:6]))),
    psych_polychoric = unname(rho),
    one_factor = as.vector(fa(rho, 1, fm = "minres")$loadings),
    pattern = unname(unclass(rotated$loadings)),
    factor_correlations = unname(rotated$Phi)
  ),
  "structure_reference.json", digits = 5
)
