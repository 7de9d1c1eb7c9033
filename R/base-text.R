# Numbers as labels and reports show them.

# Only none shows as 0.0%, and only all as 100.0%.
format_share <- function(share) {
  text <- sprintf("%.1f%%", 100 * share)
  text[text == "0.0%" & share > 1e-12] <- "<0.1%"
  text[text == "100.0%" & share < 1 - 1e-12] <- ">99.9%"
  text
}

format_amount <- function(value, digits = 3) {
  format(value, digits = digits, big.mark = ",", trim = TRUE, scientific = 4)
}

# Laying out printed reports. A block is a vector of lines.

write_blocks <- function(blocks) {
  blocks <- Filter(length, blocks)
  cat(vapply(blocks, paste, character(1), collapse = "\n"), sep = "\n\n")
  invisible()
}

report_width <- function() max(40, min(getOption("width"), 90))

wrap_paragraphs <- function(paragraphs) lapply(paragraphs, strwrap, width = report_width())

# A long condition breaks before an "and", so that each comparison stays on one line.
share_lines <- function(shares, conditions) {
  unlist(Map(function(share, condition) {
    lines <- character()
    for (part in strsplit(condition, "(?<=.) (?=and )", perl = TRUE)[[1]]) {
      joined <- paste(utils::tail(lines, 1), part)
      fits <- length(lines) > 0 && nchar(joined, "width") <= report_width() - 10
      lines <- if (fits) c(utils::head(lines, -1), joined) else c(lines, part)
    }
    paste0(c(sprintf("%8s  ", format_share(share)), rep(strrep(" ", 12), length(lines) - 1)), lines)
  }, shares, conditions))
}
