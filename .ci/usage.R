# Checks the installed package's R code for undefined names, unused variables and wrong calls.
source("tools/setup.R")
use_project_library()
findings <- character()
codetools::checkUsageEnv(
  asNamespace("safepolicy"),
  report = function(finding) findings <<- c(findings, finding), suppressPartialMatchArgs = FALSE
)
cat(findings, sep = "")
quit(status = as.integer(length(findings) > 0))
