# A linear Cox model in each arm, with delta-method intervals for the difference in risk.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "common.R"))
library(survival)
covariates <- setdiff(covariates, c("time", "status"))
held_out$time <- as.numeric(commandArgs(trailingOnly = TRUE)[2])
arms <- lapply(0:1, function(arm) {
  model <- coxph(reformulate(covariates, "Surv(time, status)"), fitted[fitted$a == arm, ], model = TRUE)
  hazard <- predict(model, held_out, type = "expected", se.fit = TRUE)
  list(risk = 1 - exp(-hazard$fit), variance = (exp(-hazard$fit) * hazard$se.fit)^2)
})
effects <- arms[[2]]$risk - arms[[1]]$risk
margin <- 1.96 * sqrt(arms[[1]]$variance + arms[[2]]$variance)
print_effects(effects, effects - margin, effects + margin)
