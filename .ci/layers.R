# Checks that no layer of R/ or src/ uses one above it. A file's layer is its prefix or its folder.

r_layers <- list(
  "base", "data", "nuisance", "rule", "search", "study", "infer", c("learn", "borrow"),
  c("evaluate", "simulate"), "report", c("plot", "sql")
)
cpp_layers <- list(
  "common", c("search", "regress", "safety", "sketch", "walk", "effect", "borrow"),
  "confounding", "bindings"
)

# Layers of one rank may not use each other either.
upward <- function(uses, layers, layer_of) {
  rank <- stats::setNames(rep(seq_along(layers), lengths(layers)), unlist(layers))
  from <- layer_of(uses$file)
  to <- layer_of(uses$source)
  allowed <- (from == to & from %in% names(rank)) | (rank[from] > rank[to]) %in% TRUE
  sprintf("%s uses %s from %s", uses$file, uses$name, uses$source)[!allowed]
}

r_uses <- function() {
  files <- setdiff(list.files("R"), c("RcppExports.R", "safepolicy-package.R"))
  code <- lapply(file.path("R", files), function(file) {
    Filter(function(line) inherits(line, "<-"), as.list(parse(file)))
  })
  defined <- lapply(code, vapply, function(line) as.character(line[[2]]), character(1))
  sources <- stats::setNames(rep(files, lengths(defined)), unlist(defined))
  do.call(rbind, Map(function(file, lines) {
    globals <- lapply(lines, function(line) codetools::findGlobals(as.function(list(line[[3]]))))
    name <- intersect(unlist(globals), names(sources))
    data.frame(file = rep(file, length(name)), name, source = unname(sources[name]))
  }, files, code))
}

cpp_uses <- function() {
  files <- setdiff(list.files("src", "[.](h|cpp)$", recursive = TRUE), "RcppExports.cpp")
  do.call(rbind, lapply(files, function(file) {
    lines <- grep('^#include "', readLines(file.path("src", file)), value = TRUE)
    source <- sub('.*"(.*)".*', "\\1", lines)
    data.frame(file = rep(file, length(source)), name = rep("a header", length(source)), source)
  }))
}

# Other layers ask R/study-sample.R for a changed study.
study_edits <- function() {
  edit <- "^ *(study|history)[$[][^ ]* <- |replace\\(study,"
  unlist(lapply(list.files("R", "^(infer|learn|borrow|evaluate|simulate)"), function(file) {
    sprintf("%s:%d edits a study", file, grep(edit, readLines(file.path("R", file))))
  }))
}

findings <- c(
  study_edits(),
  upward(r_uses(), r_layers, function(file) sub("[-.].*", "", file)),
  upward(cpp_uses(), cpp_layers, function(file) sub("[/_].*", "", file))
)
writeLines(findings)
quit(status = as.integer(length(findings) > 0))
