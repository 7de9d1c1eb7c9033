# The best quadrant and linear rules on the JTPA data of Kitagawa and Tetenov (2018), against the
# gains that exhaustive search gives, and then with room for only 40% of applicants.
#
#   Rscript simulations/jtpa.R path/to/jtpa_kt.csv
library(safepolicy)

path <- commandArgs(trailingOnly = TRUE)
if (length(path) != 1) stop("Give the path of a CSV file with D, earnings, prevearn and edu.")
jtpa <- read.csv(path)

# Their outcome is net of cost and centred, and their scores are inverse-propensity weighted.
learn <- function(cost, rules, budget = NULL) {
  net <- jtpa$earnings - cost * jtpa$D
  jtpa$net <- net - mean(net)
  study <- policy_study(net ~ edu + prevearn, jtpa, "D", propensity = 2 / 3, scores = "ipw")
  seconds <- system.time(fit <- welfare_policy(study, rules, budget, regularize = FALSE))[[3]]
  treated <- predict(fit, jtpa, type = "probability")
  scores <- jtpa$net * ifelse(jtpa$D == 1, 3 / 2, -3)
  data.frame(
    cost, rules = format(rules), share = mean(treated), gain = mean(scores * treated),
    exact = glance(fit)$exact, gap = glance(fit)$gap, seconds
  )
}

learn_all <- function(classes, budget = NULL) {
  fits <- lapply(c(0, 774), function(cost) lapply(classes, learn, cost = cost, budget = budget))
  do.call(rbind, unlist(fits, recursive = FALSE))
}

free <- learn_all(list(quadrant_rules(), linear_rules()))
free$exhaustive <- c(1340.306, 1364.303, 642.564, 791.938)
print(free, row.names = FALSE)
stopifnot(abs(free$gain - free$exhaustive) < 0.005, free$exact)

cat("\nWith a budget of 40%:\n")
capped <- learn_all(list(threshold_rules(), quadrant_rules(), linear_rules(), tree_rules()), 0.4)
print(capped, row.names = FALSE)
stopifnot(capped$share <= 0.4)
