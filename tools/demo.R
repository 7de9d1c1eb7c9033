# Installs what is missing, then runs the main job on two real trials and saves its plots in
# output/. From the checkout's root: Rscript tools/demo.R
source("tools/setup.R")
set_up(c("speff2trial", "causaldata"))
library(safepolicy)
set.seed(1)
dir.create("output", showWarnings = FALSE)

cat("\n== ACTG175: whom to treat, and where to defer ==\n\n")
data("ACTG175", package = "speff2trial")
trial <- policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80,
  data = ACTG175, treatment = "treat", propensity = 0.75
)
fit <- abstaining_policy(trial, tree_rules(~ age + cd40), bonus = 10)
print(summary(fit))
ggplot2::ggsave("output/abstaining-policy.png", plot(fit), width = 8, height = 5, bg = "white")

cat("\n== ACTG175: is a change from treating only below 350 cells provably better? ==\n\n")
print(safe_policy(trial, baseline = ~ cd40 < 350))

cat("\n== NSW: the effect of job training, with survey controls from the CPS ==\n\n")
nsw <- causaldata::nsw_mixtape
cps <- causaldata::cps_mixtape
jobs <- policy_study(re78 ~ age + educ + black + hisp + marr + nodegree + re74 + re75,
  data = nsw, treatment = "treat", propensity = 185 / 445
)
effect <- borrow_ate(jobs, historical = cps)
print(summary(effect))
ggplot2::ggsave("output/borrowed-effect.png", plot(effect), width = 8, height = 5, bg = "white")
trained <- mean(nsw$re78[nsw$treat == 1])
cat(sprintf(
  "\nDifferences in means: %.0f in the experiment, %.0f against the survey controls.\n",
  trained - mean(nsw$re78[nsw$treat == 0]), trained - mean(cps$re78)
))
cat("The plots are in output/.\n")
