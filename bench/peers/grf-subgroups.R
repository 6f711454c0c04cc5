# Prints grf's subgroup effects and best linear projection on nhefs.csv, as "name,estimate,standard error".
data <- read.csv(commandArgs(trailingOnly = TRUE)[1])
data <- data[!is.na(data$wt82_71), ]
x <- as.matrix(data[c("sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71")])
forest <- grf::causal_forest(x, data$wt82_71, data$qsmk, seed = 1)
groups <- list(
  "sex 0" = data$sex == 0, "sex 1" = data$sex == 1, "race 0" = data$race == 0, "race 1" = data$race == 1,
  "age < 40" = data$age < 40, "age 40 to < 55" = data$age >= 40 & data$age < 55, "age ≥ 55" = data$age >= 55
)
effects <- t(sapply(groups, function(members) grf::average_treatment_effect(forest, subset = members)))
write.table(signif(rbind(effects, grf::best_linear_projection(forest, x)[-1, 1:2]), 4), sep = ",", col.names = FALSE)
