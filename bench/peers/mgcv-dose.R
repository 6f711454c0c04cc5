# Smooths of the dose `a` and of each covariate, and a tensor term for each pair of the two.
# The second and third arguments are the doses to compare.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
suppressPackageStartupMessages(library(mgcv))
doses <- as.numeric(commandArgs(trailingOnly = TRUE)[2:3])
terms_of <- function(name) {
  if (length(unique(fitted[[name]])) < 10) return(sprintf("s(a, by = %s, k = 5)", name))
  sprintf("s(%s) + ti(%s, a)", name, name)
}
formula <- reformulate(c("s(a)", vapply(covariates, terms_of, "")), "y")
model <- bam(formula, data = fitted, select = TRUE, discrete = TRUE)
basis <- function(dose) predict(model, transform(held_out, a = dose), type = "lpmatrix", discrete = FALSE)
contrast <- basis(doses[2]) - basis(doses[1])
estimate <- drop(contrast %*% coef(model))
margin <- 1.96 * sqrt(rowSums((contrast %*% vcov(model)) * contrast))
print_effects(estimate, estimate - margin, estimate + margin)
