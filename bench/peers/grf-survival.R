source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
covariates <- setdiff(covariates, c("time", "status"))
horizon <- as.numeric(commandArgs(trailingOnly = TRUE)[2])
# grf advises a grid in place of all distinct times, which makes it several times faster.
failure_times <- seq(0, horizon, length.out = 51)
forest <- grf::causal_survival_forest(design_matrix(fitted), fitted$time, fitted$a, fitted$status,
  target = "survival.probability", horizon = horizon, failure.times = failure_times, seed = 1)
effects <- predict(forest, if (nrow(held_out) > 0) design_matrix(held_out), estimate.variance = TRUE)
margin <- 1.96 * sqrt(effects$variance.estimates)
print_effects(-effects$predictions, -effects$predictions - margin, -effects$predictions + margin)
