# Usage: did.R FILE FORMULA [analytic|bootstrap]. FILE has the columns unit, period, t and y, and optionally draw.
# Prints "estimate,standard error" of the overall effect for each draw, with the analytic standard error.
# With a third argument it also aggregates by cohort and by time since adoption. The bootstrap is did's default, and gives its bands.
suppressMessages({ library(did); library(data.table) })
arguments <- commandArgs(trailingOnly = TRUE)
data <- fread(arguments[1])
if (is.null(data$draw)) data[, draw := 1]
is_whole <- length(arguments) > 2
is_bootstrap <- identical(arguments[3], "bootstrap")
set.seed(1)
for (panel in split(data, by = "draw")) {
  panel[, cohort := if (any(t == 1)) as.numeric(min(period[t == 1])) else 0, by = unit]
  is_balanced <- nrow(panel) == uniqueN(panel$unit) * uniqueN(panel$period)
  fit <- suppressMessages(suppressWarnings(att_gt(
    "y", "period", "unit", "cohort", xformla = as.formula(arguments[2]), data = panel,
    control_group = "notyettreated", allow_unbalanced_panel = !is_balanced, bstrap = is_bootstrap, cband = is_bootstrap
  )))
  overall <- aggte(fit, "simple", na.rm = TRUE)
  if (is_whole) for (type in c("group", "dynamic")) aggte(fit, type, na.rm = TRUE)
  cat(overall$overall.att, ",", overall$overall.se, "\n", sep = "")
}
