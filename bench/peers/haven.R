# Usage: haven.R write|read FILE. Writes 1,000,000 x 20, or prints the CPU seconds of reading it.
library(haven)
args <- commandArgs(trailingOnly = TRUE)
is_stata <- endsWith(args[2], ".dta")
if (args[1] == "write") {
  set.seed(1)
  n <- 1e6
  columns <- c(
    replicate(12, rnorm(n), FALSE),
    replicate(4, sample(100L, n, TRUE), FALSE),
    replicate(3, labelled(sample(3L, n, TRUE), c(low = 1L, middle = 2L, high = 3L)), FALSE),
    list(sample(c("north", "south", "east"), n, TRUE))
  )
  table <- tibble::as_tibble(setNames(columns, paste0("x", 1:20)))
  (if (is_stata) write_dta else write_sav)(table, args[2])
} else {
  cat(round(sum(system.time((if (is_stata) read_dta else read_sav)(args[2]))[1:2]), 2))
}
