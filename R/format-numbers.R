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
