# The share of rows whose advice stays the same when a random 1% of a real study is dropped.
# From the package's root: Rscript simulations/rule-stability.R path/to/hillstrom.csv [runs]
library(safepolicy)
options(safepolicy.threads = 1, width = 150)
arguments <- commandArgs(TRUE)
runs <- as.integer(c(arguments[-1], 20)[1])

data("ACTG175", package = "speff2trial")
mail <- read.csv(arguments[1])
customer <- c("recency", "history", "mens", "womens", "zip_code", "newbie", "channel")
mailing <- function(arm, outcome, cost) {
  formula <- reformulate(customer, outcome)
  list(data = mail[mail$treatment %in% c(arm, "No E-Mail"), ], study = function(data) {
    policy_study(formula, data, "treatment", treated = arm, propensity = 0.5, cost = cost)
  })
}
studies <- list(
  "ACTG175, CD4 count" = list(data = ACTG175, study = function(data) {
    policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80, data, "treat", propensity = 0.75)
  }),
  "Men's e-mail, spend, cost 0.30" = mailing("Mens E-Mail", "spend", 0.3),
  "Women's e-mail, spend, cost 0.30" = mailing("Womens E-Mail", "spend", 0.3),
  "Men's e-mail, visits, cost 0.03" = mailing("Mens E-Mail", "visit", 0.03),
  "Women's e-mail, visits, cost 0.03" = mailing("Womens E-Mail", "visit", 0.03)
)

advice <- function(study, data) {
  fits <- list(
    welfare = welfare_policy(study), abstaining = abstaining_policy(study),
    safe = safe_policy(study, study$labels[1]), plain = welfare_policy(study, regularize = FALSE)
  )
  vapply(fits, predict, numeric(nrow(data)), data, "probability")
}

set.seed(1)
kept <- t(vapply(studies, function(one) {
  data <- one$data
  whole <- advice(one$study(data), data)
  rowMeans(replicate(runs, {
    colMeans(advice(one$study(data[-sample(nrow(data), nrow(data) / 100), ]), data) == whole)
  }))
}, numeric(4)))
cat("Percent of rows with the same advice, over", runs, "runs\n")
print(round(100 * kept, 1))
