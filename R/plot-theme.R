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

wrap_text <- function(text, width) {
  vapply(strwrap(text, width, simplify = FALSE), paste, character(1), collapse = "\n")
}
