# Reads the CSV named on the command line into `fitted` and `held_out` rows; see run.ts.
data <- read.csv(commandArgs(trailingOnly = TRUE)[1], stringsAsFactors = TRUE)
is_training_row <- if (is.null(data$train)) rep(TRUE, nrow(data)) else data$train == 1
covariates <- setdiff(names(data), c("a", "y", "train"))
fitted <- data[is_training_row, ]
held_out <- data[!is_training_row, ]
design_matrix <- function(rows) {
  frame <- model.frame(~ ., rows[covariates], na.action = na.pass)
  model.matrix(~ . - 1, frame)
}
print_effects <- function(estimate, lower, upper) {
  write.table(cbind(estimate, lower, upper), sep = ",", row.names = FALSE, col.names = FALSE)
}
set.seed(1)
