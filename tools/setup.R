# Set-up for the scripts in this folder. Whatever is missing goes into .packages/ in the checkout,
# so the user's own libraries stay as they are.

use_project_library <- function() {
  dir.create(".packages", showWarnings = FALSE)
  .libPaths(c(".packages", .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) Sys.setenv(MAKEFLAGS = "-j2")
  Sys.setenv(USE_BUNDLED_LIBUV = "1") # lets testthat's dependency fs build with no system library
}

# The least version of each package in these fields of DESCRIPTION, named by package.
declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")
  stats::setNames(versions, sub("[ (].*", "", entries))
}

missing_packages <- function(versions) {
  present <- vapply(names(versions), function(name) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= versions[[name]]
  }, logical(1))
  unique(names(versions)[!present])
}

install_missing <- function(versions) {
  repos <- getOption("repos")
  if ("@CRAN@" %in% repos) utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  wanted <- missing_packages(versions)
  if (length(wanted) > 0) utils::install.packages(wanted, lib = ".packages", Ncpus = 2)
  failed <- missing_packages(versions)
  if (length(failed) > 0) stop("Could not install ", toString(failed), call. = FALSE)
}

# Installs the package from this checkout, after its dependencies and the named suggestions.
set_up <- function(suggested) {
  use_project_library()
  suggests <- declared_packages("Suggests")
  install_missing(c(declared_packages(c("Imports", "LinkingTo")), suggests[suggested]))
  status <- tools::Rcmd(c("INSTALL", "--library=.packages", "."))
  if (status != 0) stop("Could not install safepolicy", call. = FALSE)
}
