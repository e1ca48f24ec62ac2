# Invents a table, and writes R's ratios for it. Run from this folder: Rscript ratios.R
suppressMessages({library(survival); library(rms); library(metafor); library(jsonlite)})
set.seed(23)
n <- 400
d <- data.frame(
  age = round(rnorm(n, 62, 11), 1),
  marker = round(exp(rnorm(n, 1, 0.6)), 2),
  drug = factor(sample(c("no", "yes"), n, TRUE, c(0.6, 0.4))),
  stage = factor(sample(c("early", "late", "middle"), n, TRUE, c(0.45, 0.25, 0.3))),
  hospital = sample(paste0("H", LETTERS[1:5]), n, TRUE),
  practice = paste0("G", rep(1:80, each = 5))
)
treated <- d$drug == "yes"
linear <- 0.03 * (d$age - 62) + 0.5 * log(d$marker) - 0.4 * treated + 0.4 * (d$stage != "early") +
  treated * (d$stage == "late") + rnorm(80, 0, 0.7)[factor(d$practice)] + 0.6 * (d$hospital == "HA")
d$outcome <- ifelse(runif(n) < plogis(linear - 1.2), "yes", "no")
event <- rweibull(n, ifelse(treated, 1.6, 1), 30 * exp(-linear / 2))
seen <- runif(n, 5, 60)
d$months <- ceiling(pmin(event, seen))  # with ties
d$status <- ifelse(event <= seen, "died", "alive")
write.csv(d, "ratios.csv", row.names = FALSE, quote = FALSE)
d$y <- as.integer(d$outcome == "yes")
d$followed <- Surv(d$months, d$status == "died")

logistic <- function(terms) glm(reformulate(terms, "y"), binomial, d, epsilon = 1e-12)
cox <- function(terms) coxph(reformulate(terms, "followed"), d, eps = 1e-11)
conditional <- function(terms) clogit(reformulate(c(terms, "strata(practice)"), "y"), d, eps = 1e-11)
sum_of <- function(fit, weights) {
  own <- names(weights)
  c(sum(weights * coef(fit)[own]), sqrt(weights %*% vcov(fit)[own, own] %*% weights))
}
plain <- c("age", "marker", "drug", "stage")
each <- function(fit) {
  names <- c("age", "marker", "drugyes", "stagelate", "stagemiddle")
  lapply(names, function(name) sum_of(fit, setNames(1, name)))
}
test <- function(make, base, added) {
  full <- logLik(make(c(base, added))); less <- logLik(make(base))
  pchisq(2 * as.numeric(full - less), attr(full, "df") - attr(less, "df"), lower.tail = FALSE)
}
drug_by_stage <- function(make, base = plain) {
  fit <- make(c(base, "drug:stage"))
  within <- list(
    c(drugyes = 1), c(drugyes = 1, `drugyes:stagelate` = 1), c(drugyes = 1, `drugyes:stagemiddle` = 1)
  )
  list(p = test(make, base, "drug:stage"), ratios = lapply(within, sum_of, fit = fit))
}
by_age <- logistic(c(plain, "age:drug"))
ages <- round(quantile(d$age, c(0.25, 0.5, 0.75), names = FALSE), 1)
drift <- function(fit) unname(cox.zph(fit)$table[, "p"])

# A spline that interacts: the upper quartile of age against the lower, without and with the drug.
knots <- lapply(3:5, function(k) rcspline.eval(d$age, nk = k, knots.only = TRUE))
d[c("bend1", "bend2")] <- as.data.frame(rcspline.eval(d$age, knots[[2]])[, 1:2])
step <- diff(rcspline.eval(ages[c(1, 3)], knots[[2]], inclx = TRUE))[1, ]
spline <- c("age", "bend1", "bend2")
curved <- c(plain, spline[-1])
products <- "drug:age"  # the straight term alone
bent <- logistic(c("drug", curved, products))

alike <- list(values = c(2.30, 2.35, 2.28, 2.33, 2.31), variances = c(0.04, 0.06, 0.05, 0.09, 0.03))
pooled <- rma(alike$values, alike$variances, test = "adhoc")

writeLines(toJSON(list(
  made_with = R.version.string,
  logistic = each(logistic(plain)),
  hospital_term = each(logistic(c(plain, "hospital"))),
  practice_conditional = each(conditional(plain)),
  cox = each(cox(plain)),
  hospital_strata = each(cox(c(plain, "strata(hospital)"))),
  practice_strata = each(cox(c(plain, "strata(practice)"))),
  drift = drift(cox(plain)),
  drift_in_strata = drift(cox(c(plain, "strata(hospital)"))),
  drug_by_stage = list(
    logistic = drug_by_stage(logistic),
    cox = drug_by_stage(cox),
    hospital_term = drug_by_stage(logistic, c(plain, "hospital")),
    practice_conditional = drug_by_stage(conditional)
  ),
  drug_by_age = list(
    p = test(logistic, plain, "age:drug"),
    at = ages,
    ratios = lapply(ages, function(age) sum_of(by_age, c(drugyes = 1, `age:drugyes` = age))),
    reverse = lapply(0:1, function(on) sum_of(by_age, c(age = 1, `age:drugyes` = on)))
  ),
  knots = knots,
  spline = list(p = test(logistic, plain[-1], spline), p_nonlinear = test(logistic, plain, spline[-1])),
  spline_by_drug = list(
    p = test(logistic, curved, products),
    ratios = lapply(0:1, function(on) {
      sum_of(bent, setNames(c(step, on * step[1]), c(spline, "drugyes:age")))
    })
  ),
  pooled = c(alike, list(interval = c(pooled$ci.lb, pooled$ci.ub)))
), auto_unbox = TRUE, digits = I(10), pretty = TRUE), "ratios.json")
