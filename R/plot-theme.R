# The look that all plots share.

# Okabe and Ito's colours: distinct to the colour-blind, and dark to light when printed in grey.
plot_colours <- c(
  dark = "#0072B2", medium = "#E69F00", light = "#E8E8E8", line = "#4D4D4D", accent = "#D55E00"
)

plot_theme <- function() {
  ggplot2::theme_minimal(base_size = 11) +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(), legend.position = "bottom",
      plot.title.position = "plot", plot.caption.position = "plot",
      plot.title = ggplot2::element_text(face = "bold"),
      plot.caption = ggplot2::element_text(hjust = 0, colour = plot_colours[["line"]])
    )
}

# Wrapped for a figure seven inches wide and five high. An axis with no title is left as it is.
plot_labels <- function(title, caption, subtitle = NULL, x = NULL, y = NULL) {
  texts <- list(title = title, subtitle = subtitle, caption = caption, x = x, y = y)
  paragraphs <- Map(function(text, width) {
    if (length(text) > 0) wrap_text(paste(text, collapse = " "), width)
  }, texts, c(60, 80, 105, 60, 42))
  ggplot2::labs(!!!Filter(length, paragraphs))
}

wrap_text <- function(text, width) {
  vapply(strwrap(text, width, simplify = FALSE), paste, character(1), collapse = "\n")
}

# The middle goes, because labels that start alike are told apart by their ends.
shorten_text <- function(text, width) {
  size <- nchar(text)
  end <- width %/% 3
  first <- sub(" \\S{0,15}$", "", substr(text, 1, width - end - 5))
  last <- sub("^\\S{0,15} ", "", substring(text, size - end + 1))
  ifelse(size > width, paste(first, "...", last), text)
}

axis_text <- function(labels) wrap_text(shorten_text(labels, 64), 36)

# `column_aes(x = "age")` maps x to the column of that name.
column_aes <- function(...) ggplot2::aes(!!!rlang::syms(rlang::list2(...)))
