improvement_study <- function(data, ...) {
  policy_study(y ~ x1 + x2 + x3, data, "treatment", propensity = "propensity", ...)
}

safety_methods <- c("anchored", "abstention", "ewm", "hcpi_t", "hcpi_ci")

chance_of_treatment <- function(fit, data) predict(fit, data, type = "probability")

printed <- function(object) gsub("\\s+", " ", paste(capture.output(print(object)), collapse = " "))
