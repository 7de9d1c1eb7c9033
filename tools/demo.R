# Installs what is missing, then runs the main jobs on two real trials and a simulated one, and
# saves the plots in output/. From the checkout's root: Rscript tools/demo.R
source("tools/setup.R")
set_up(c("speff2trial", "causaldata"))
library(safepolicy)
dir.create("output", showWarnings = FALSE)
heading <- function(text) cat("\n==", text, "==\n\n")
save_plot <- function(name, plot) {
  ggplot2::ggsave(file.path("output", name), plot, width = 8, height = 5, bg = "white")
}

heading("ACTG175: whom should we treat, and where should we defer?")
data("ACTG175", package = "speff2trial")
trial <- policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80,
  data = ACTG175, treatment = "treat", propensity = 0.75
)
print(summary(abstaining_policy(trial), trial))

heading("ACTG175: is a change from treating only below 350 cells provably better?")
print(safe_policy(trial, baseline = ~ cd40 < 350))

heading("A simulated trial in which targeting pays")
cat(
  "The drug lowers blood pressure by 6 in patients under 60, and raises it by 4 in the rest.",
  "Weight, sex and diabetes change nothing about that. The learner is not told.\n",
  sep = "\n"
)
set.seed(1)
n <- 2000
patients <- data.frame(
  age = round(runif(n, 35, 80)), weight = round(rnorm(n, 80, 12)), diabetes = rbinom(n, 1, 0.2),
  sex = sample(c("female", "male"), n, replace = TRUE), arm = c("usual care", "drug")
)
effect <- ifelse(patients$age < 60, -6, 4) * (patients$arm == "drug")
patients$pressure <- round(
  110 + patients$age / 3 + patients$weight / 8 + effect + rnorm(n, sd = 12)
)
simulated <- policy_study(pressure ~ age + weight + diabetes + sex,
  data = patients, treatment = "arm", treated = "drug", propensity = 0.5, maximize = FALSE
)
fit <- welfare_policy(simulated)
print(summary(fit, simulated))
save_plot("targeted-policy.png", plot(fit, study = simulated))
cat("\n")
print(safe_policy(simulated, baseline = "usual care"))

heading("NSW: the effect of job training, with survey controls from the CPS")
nsw <- causaldata::nsw_mixtape
cps <- causaldata::cps_mixtape
jobs <- policy_study(re78 ~ age + educ + black + hisp + marr + nodegree + re74 + re75,
  data = nsw, treatment = "treat", propensity = 185 / 445
)
borrowed <- borrow_ate(jobs, historical = cps)
print(summary(borrowed))
save_plot("borrowed-effect.png", plot(borrowed))
trained <- mean(nsw$re78[nsw$treat == 1])
cat(sprintf(
  "\nDifferences in means: %.0f in the experiment, %.0f against the survey controls.\n",
  trained - mean(nsw$re78[nsw$treat == 0]), trained - mean(cps$re78)
))
cat("The plots are in output/.\n")
