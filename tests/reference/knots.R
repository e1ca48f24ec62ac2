# The knots that rms gives to invented measurements with ties. Run in this folder: Rscript knots.R
set.seed(1)
skewed <- function(n) round(rlnorm(n, 2.5, 0.8), 1)
columns <- list(
  mostly_zero = c(rep(0, 210), skewed(90)),
  some_zero = c(rep(0, 40), skewed(260)),
  ceiling = pmin(round(rnorm(300, 90, 12), 1), 100),
  both_ends = pmax(pmin(round(rnorm(300, 50, 45), 1), 100), 0),
  counts = rpois(300, 4),
  seven_values = sample(1:7, 200, TRUE),
  small = round(rnorm(60, 20, 4), 2)
)
knots <- function(x) lapply(3:5, function(count) {
  suppressWarnings(Hmisc::rcspline.eval(x, nk = count, knots.only = TRUE))
})
found <- lapply(columns, function(x) list(values = x, knots = knots(x)))
jsonlite::write_json(found, "knots.json", digits = 10)
