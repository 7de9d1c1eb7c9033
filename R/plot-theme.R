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

# A layer of labels that never overlap. Each label has a cell (xmin to xmax, ymin to ymax) to stay
# in. Only the device knows how much room that is, so the text is wrapped and sized as it is drawn.

box_layer <- function(boxes) {
  geom <- ggplot2::ggproto("GeomFittedBox", ggplot2::Geom,
    required_aes = c("xmin", "xmax", "ymin", "ymax", "label", "fill", "colour", "border", "full"),
    draw_panel = draw_box_panel
  )
  ggplot2::layer(
    geom = geom, stat = "identity", position = "identity", data = boxes, show.legend = FALSE,
    mapping = column_aes(!!!rlang::set_names(geom$required_aes)), inherit.aes = FALSE
  )
}

draw_box_panel <- function(data, panel_params, coord) {
  boxes <- coord$transform(data, panel_params)
  grid::recordGrob(draw_boxes(boxes), list(draw_boxes = draw_boxes, boxes = boxes))
}

box_line_height <- 1.15
box_padding <- 0.3

# A `full` box takes its cell's whole width; the others hug their text. Sizes are in points.
draw_boxes <- function(boxes) {
  width <- grid::convertWidth(grid::unit(boxes$xmax - boxes$xmin, "npc"), "pt", TRUE)
  height <- grid::convertHeight(grid::unit(boxes$ymax - boxes$ymin, "npc"), "pt", TRUE)
  fitted <- fit_labels(boxes$label, width, height)
  x <- grid::unit((boxes$xmin + boxes$xmax) / 2, "npc")
  y <- grid::unit((boxes$ymin + boxes$ymax) / 2, "npc")
  grid::grid.rect(
    x, y, ifelse(boxes$full, width, fitted$width), fitted$height,
    default.units = "pt", gp = grid::gpar(fill = boxes$fill, col = boxes$border, lwd = 0.6)
  )
  # Devices already space lines at 1.2 times the type's size.
  spacing <- box_line_height / 1.2
  style <- grid::gpar(col = boxes$colour, fontsize = fitted$size, lineheight = spacing)
  grid::grid.text(fitted$text, x, y, gp = style)
}

# The largest type, the same for all labels, at which each fits its cell.
fit_labels <- function(labels, width, height) {
  # A comparison sign stays with the value after it, and an interval or a note stays whole.
  words <- strsplit(labels, "(?<![<>=]|[0-9] to) (?!to -?[0-9]|match])", perl = TRUE)
  largest <- max(1, min(11, min(height) / (box_line_height + box_padding)))
  for (size in largest * 0.94^(0:20)) {
    padding <- 2 * box_padding * size
    lines <- Map(fill_lines, words, width - padding, size)
    fitted <- list(
      size = size, text = vapply(lines, paste, character(1), collapse = "\n"),
      width = vapply(lines, function(text) max(text_width(text, size)), numeric(1)) + padding,
      height = lengths(lines) * box_line_height * size + padding / 2
    )
    if (all(fitted$width <= width & fitted$height <= height)) break
  }
  fitted
}

fill_lines <- function(words, room, size) {
  widths <- text_width(paste0(words, " "), size)
  room <- room + text_width(" ", size)
  line <- integer(length(words))
  used <- 0
  for (index in seq_along(words)) {
    line[index] <- used > 0 && used + widths[index] > room
    used <- widths[index] + if (line[index]) 0 else used
  }
  vapply(split(words, cumsum(line)), paste, character(1), collapse = " ", USE.NAMES = FALSE)
}

text_width <- function(text, size) {
  grid::pushViewport(grid::viewport(gp = grid::gpar(fontsize = size)), recording = FALSE)
  on.exit(grid::popViewport(recording = FALSE))
  grid::convertWidth(grid::stringWidth(text), "pt", TRUE)
}
