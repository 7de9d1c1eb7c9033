# Checks the installed package's R code for undefined names, unused variables and wrong calls.
source("tools/setup.R")
use_project_library()

# R lets a later file redefine a name without a word.
code <- unlist(lapply(list.files("R", full.names = TRUE), function(file) as.list(parse(file))))
defined <- unlist(lapply(code, function(line) if (inherits(line, "<-")) as.character(line[[2]])))
findings <- sprintf("%s is defined twice\n", defined[duplicated(defined)])

codetools::checkUsageEnv(
  asNamespace("safepolicy"),
  report = function(finding) findings <<- c(findings, finding), suppressPartialMatchArgs = FALSE
)
cat(findings, sep = "")
quit(status = as.integer(length(findings) > 0))
