# Checks the installed package's R code for undefined names, unused variables and wrong calls.
source("tools/setup.R")
use_project_library()

# R lets a later file redefine a name without a word.
code <- unlist(lapply(list.files("R", full.names = TRUE), function(file) as.list(parse(file))))
defined <- unlist(lapply(code, function(line) if (inherits(line, "<-")) as.character(line[[2]])))
findings <- sprintf("%s is defined twice\n", defined[duplicated(defined)])

# codetools cannot see a variable that is used inside the braces of a message.
is_interpolated <- function(finding) {
  parts <- regmatches(finding, regexec("^([^:]+).*local variable .(\\w+). assigned", finding))[[1]]
  length(parts) > 0 &&
    any(grepl(sprintf("\".*[{][^}]*\\b%s\\b", parts[3]), deparse(package[[parts[2]]], 500)))
}

package <- asNamespace("safepolicy")
codetools::checkUsageEnv(package, suppressPartialMatchArgs = FALSE, report = function(finding) {
  if (!is_interpolated(finding)) findings <<- c(findings, finding)
})
cat(findings, sep = "")
quit(status = as.integer(length(findings) > 0))
