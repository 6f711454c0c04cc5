# The treatment is `a` and the instrument `z`.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
covariates <- setdiff(covariates, "z")
forest <- grf::instrumental_forest(design_matrix(fitted), fitted$y, fitted$a, fitted$z, seed = 1)
effects <- predict(forest, design_matrix(held_out), estimate.variance = TRUE)
margin <- 1.96 * sqrt(effects$variance.estimates)
print_effects(effects$predictions, effects$predictions - margin, effects$predictions + margin)
