# The table of a planning simulation.

#' @export
print.borrowing_simulation <- function(x, ...) {
  shown <- c("method", "max_bias", "drift", "relative_mse", "coverage", "relative_width", "power")
  if (nrow(x) == 0 || !all(c(shown, "runs") %in% names(x))) return(NextMethod())
  cat("Borrowing over", format_amount(x$runs[1]), "runs; as.data.frame() shows every column.\n")
  print(as.data.frame(x)[shown], digits = 3, row.names = FALSE)
  invisible(x)
}
