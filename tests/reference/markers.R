# Writes markers.csv, a table of invented patients, and markers.json, what pROC and R make of it.
#   cd tests/reference && Rscript markers.R
suppressMessages({library(pROC); library(jsonlite)})
set.seed(25)
n <- 260
ill <- rbinom(n, 1, 0.4)
shared <- rnorm(n)
noisy <- function(shift) shift * ill + 0.6 * shared + 0.8 * rnorm(n)
patients <- data.frame(
  crp = round(exp(1 + noisy(1.1)), 1),
  albumin = round(40 - 3 * noisy(0.8)),
  stage = cut(noisy(0.9), c(-Inf, -0.5, 0.4, 1.4, Inf), c("I", "II", "III", "IV")),
  swab = factor(ifelse(noisy(1.5) > 0.4, "positive", "negative")),
  scan = as.integer(noisy(1.4) > 1.1),
  outcome = ifelse(ill == 1, "yes", "no")
)
patients$crp[sample(n, 25)] <- NA
patients$albumin[sample(n, 30)] <- NA
patients$swab[sample(n, 12)] <- NA
write.csv(patients, "markers.csv", row.names = FALSE, na = "", quote = FALSE)

markers <- setdiff(names(patients), "outcome")
values <- lapply(patients[markers], as.numeric)
# Low albumin means risk. Given curves of opposite directions, pROC would bootstrap their test.
values$albumin <- -values$albumin
curve <- function(name, rows = TRUE) {
  roc(ill[rows], values[[name]][rows], levels = 0:1, direction = "<")
}
each <- lapply(setNames(nm = markers), function(name) {
  drawn <- curve(name)
  list(
    auc = as.numeric(ci.auc(drawn, method = "delong"))[c(2, 1, 3)],
    points = coords(drawn, "all", ret = c("threshold", "tp", "fp", "fn", "tn")),
    youden = coords(drawn, "best", best.method = "youden", ret = c("tp", "fp"))
  )
})
pairs <- combn(markers, 2, simplify = FALSE, function(two) {
  both <- complete.cases(patients[two])
  test <- roc.test(curve(two[1], both), curve(two[2], both), paired = TRUE, method = "delong")
  list(a = two[1], b = two[2], low = test$conf.int[1], high = test$conf.int[2], p = test$p.value)
})
holm <- p.adjust(sapply(pairs, `[[`, "p"), "holm")
exact_mcnemar <- sapply(c(sensitivity = 1, specificity = 0), function(class) {
  counts <- table(patients$swab[ill == class], patients$scan[ill == class])
  binom.test(counts[1, 2], counts[1, 2] + counts[2, 1])$p.value
})
found <- list(markers = each, pairs = pairs, holm = holm, mcnemar = as.list(exact_mcnemar))
write(toJSON(found, digits = 12, auto_unbox = TRUE, dataframe = "columns"), "markers.json")
