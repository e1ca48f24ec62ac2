# Invents two models' risks for a cohort, and writes R's measures of them.
# Run from this folder: Rscript measures.R
suppressMessages({
  library(survival); library(pROC); library(riskRegression); library(prodlim)
  library(metafor); library(glmnet); library(brglm2); library(jsonlite)
})
set.seed(31)
n <- 300
d <- data.frame(
  centre = sample(1:6, n, TRUE),
  age = round(rnorm(n, 60, 10), 1),
  marker = round(rexp(n), 2),
  smoker = rbinom(n, 1, 0.35)
)
linear <- 0.05 * (d$age - 60) + 0.7 * d$marker + 0.6 * d$smoker - 1.4
d$outcome <- rbinom(n, 1, plogis(linear * c(0.5, 1, 1.8, 1, 0.7, 1.4)[d$centre] + 0.3 * (d$centre - 3)))
d$risk_a <- pmin(round(plogis(linear), 2), 0.99)  # rounded, so that there are ties
d$risk_b <- pmin(pmax(round(plogis(linear + rnorm(n)), 2), 0.01), 0.99)
ends <- cbind(runif(n, 5, 90), rexp(n, exp(linear) / 40), rexp(n, 1 / 150))
d$time <- ceiling(apply(ends, 1, min))
d$status <- apply(ends, 1, which.min) - 1
d$rare <- as.integer(d$outcome == 1 & runif(n) < 0.08)  # only cases have it
write.csv(d, "measures.csv", row.names = FALSE, quote = FALSE)
horizon <- 36.5

curve <- function(rows, risk) roc(rows$outcome, rows[[risk]], direction = "<", quiet = TRUE)
wald <- function(fit, term) unname(c(coef(fit)[term], confint.default(fit)[term, ]))
wilson <- function(right) c(mean(right), prop.test(sum(right), length(right), correct = FALSE)$conf.int)
logit <- qlogis(d$risk_a)
flagged <- d$risk_a >= 0.3
paired <- roc.test(curve(d, "risk_a"), curve(d, "risk_b"))
yes_no <- list(
  auc = as.numeric(ci.auc(curve(d, "risk_a")))[c(2, 1, 3)],
  calibration_slope = wald(glm(outcome ~ logit, binomial, d, epsilon = 1e-12), 2),
  calibration_intercept = wald(glm(outcome ~ offset(logit), binomial, d, epsilon = 1e-12), 1),
  sensitivity = wilson(flagged[d$outcome == 1]),
  specificity = wilson(!flagged[d$outcome == 0]),
  precision = wilson(d$outcome[flagged] == 1),
  npv = wilson(d$outcome[!flagged] == 0)
)

at_horizon <- function(status) {
  rows <- data.frame(time = d$time, status = status)
  scores <- Score(list(d$risk_a), Hist(time, status) ~ 1, rows, times = horizon, cause = 1,
                  cens.model = "km", null.model = FALSE)
  list(auc = scores$AUC$score$AUC, brier = scores$Brier$score$Brier, brier_se = scores$Brier$score$se,
       observed = summary(survfit(Surv(time, factor(status)) ~ 1, rows), times = horizon)$pstate[2])
}
cut <- Surv(pmin(d$time, horizon), d$status > 0 & d$time <= horizon)
agreement <- function(weights) concordance(cut ~ d$risk_a, reverse = TRUE, timewt = weights)$concordance
cox <- coxph(Surv(time, status > 0) ~ age + marker + smoker, d, eps = 1e-11)

each <- sapply(split(d, d$centre), function(rows) {
  own <- curve(rows, "risk_a")
  c(qlogis(as.numeric(auc(own))), var(own) / (auc(own) * (1 - auc(own)))^2)
})
pooled <- rma(each[1, ], each[2, ], test = "adhoc", control = list(threshold = 1e-12))

x <- as.matrix(d[c("age", "marker", "smoker")])
penalised <- lapply(list(c(1, 0.05), c(0.5, 0.02)), function(at) {
  fit <- glmnet(x, d$outcome, "binomial", alpha = at[1], lambda = at[2], thresh = 1e-16)
  list(alpha = at[1], lambda = at[2], coef = as.numeric(coef(fit)))
})
firth <- glm(outcome ~ age + rare, binomial, d, method = "brglmFit", type = "AS_mean",
             start = c(0, 0, 0), slowit = 0.3, maxit = 1000, epsilon = 1e-10)

writeLines(toJSON(list(
  made_with = R.version.string,
  horizon = horizon,
  yes_no = yes_no,
  paired = c(-diff(paired$estimate), paired$conf.int, paired$p.value),
  competing = at_horizon(d$status),
  any_event = at_horizon(pmin(d$status, 1)),
  c_index = agreement("n"),
  uno_c = agreement("n/G2"),
  cox = list(coef = unname(coef(cox)), se = unname(sqrt(diag(vcov(cox)))),
             risks = 1 - as.numeric(summary(survfit(cox, d[1:5, ]), times = horizon)$surv)),
  pooled_auc = c(plogis(c(pooled$beta, pooled$ci.lb, pooled$ci.ub)), pooled$I2 / 100),
  penalised = penalised,
  firth = unname(coef(firth))[-1],
  table_one = list(
    age = wilcox.test(age ~ outcome, d, exact = FALSE)$p.value,
    age_means = t.test(age ~ outcome, d)$p.value,
    smoker = chisq.test(d$smoker, d$outcome, correct = FALSE)$p.value,
    rare = fisher.test(d$rare, d$outcome)$p.value
  )
), digits = 12, auto_unbox = TRUE, pretty = TRUE), "measures.json")
