# A causal forest gives each row's slope in the dose `a`. The second and third arguments are the doses to compare.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
distance <- diff(as.numeric(commandArgs(trailingOnly = TRUE)[2:3]))
forest <- grf::causal_forest(design_matrix(fitted), fitted$y, fitted$a, seed = 1)
slopes <- predict(forest, design_matrix(held_out), estimate.variance = TRUE)
estimate <- distance * slopes$predictions
margin <- 1.96 * distance * sqrt(slopes$variance.estimates)
print_effects(estimate, estimate - margin, estimate + margin)
