# Writes curves_by.json: invented follow-up with many ties, and what R makes of it.
# Run from this folder: Rscript curves_by.R
library(survival)
library(cmprsk)
set.seed(1)

example <- function(rows, groups, competing, longest = 30) {
  group <- sample(groups, rows, replace = TRUE)
  times <- ceiling(cbind(
    runif(rows, 2, longest), rexp(rows, 0.04 * group), rexp(rows, competing / group + 1e-9)
  ))
  time <- apply(times, 1, min)
  status <- apply(times + runif(3 * rows), 1, which.min) - 1
  found <- list(time = time, status = status, group = group)
  if (competing > 0) {
    fit <- cuminc(time, status, group)
    at <- timepoints(fit, 8)$est[seq_len(groups)]
    return(c(found, list(chi_square = fit$Tests[1, "stat"], p = fit$Tests[1, "pv"], risk = at)))
  }
  fit <- survfit(Surv(time, status) ~ group, conf.type = "log-log")
  test <- survdiff(Surv(time, status) ~ group)
  at <- summary(fit, times = 8)
  medians <- summary(fit)$table
  c(found, list(
    chi_square = test$chisq, p = pchisq(test$chisq, groups - 1, lower.tail = FALSE),
    risk = 1 - at$surv, low = 1 - at$upper, high = 1 - at$lower, median = medians[, "median"],
    median_low = medians[, "0.95LCL"], median_high = medians[, "0.95UCL"]
  ))
}

examples <- list(
  two = example(60, 2, 0), four = example(160, 4, 0), uncensored = example(40, 2, 0, 1e4),
  competing_two = example(60, 2, 0.05), competing_four = example(160, 4, 0.08),
  competing_uncensored = example(50, 3, 0.1, 1e4)
)
jsonlite::write_json(examples, "curves_by.json", digits = 12, auto_unbox = TRUE, na = "null")
