# Reports of effect_model() and heterogeneity_test().

#' @rdname effect_model
#' @export
tidy.effect_model <- function(x, ...) {
  check_format(x)
  data.frame(term = as.character(names(x$sizes)), std.dev = unname(x$sizes))
}

#' @rdname effect_model
#' @export
print.effect_model <- function(x, ...) {
  terms <- tidy(x)
  terms <- terms[terms$std.dev >= max(0, terms$std.dev) / 10, ]
  amounts <- vapply(c(x$study$sign * x$mean, x$spread), format_amount, character(1))
  net <- if (x$study$cost != 0) ", net of cost," else ""
  spread <- sprintf("For nine rows in ten, it gives between %s and %s.", amounts[2], amounts[3])
  sizes <- format(vapply(terms$std.dev, format_amount, "", 2), justify = "right", width = 8)
  write_blocks(c(
    wrap_paragraphs(c(
      paste("Model of the effect of treatment on", describe_outcome(x$study)),
      paste(
        sprintf("The model's average effect%s is %s.", net, amounts[1]),
        if (nrow(terms) == 0) "It gives that to everyone." else spread
      ),
      describe_heterogeneity(x$heterogeneity, x$study)
    )),
    if (nrow(terms) > 0) {
      doubt <- if (!isTRUE(x$heterogeneity < 0.05)) ", as a best guess"
      heading <- paste0("Standard deviation that each term adds", doubt)
      list(c(heading, paste0(sizes, "  ", terms$term)))
    }
  ))
  invisible(x)
}

describe_heterogeneity <- function(p, study, covariates = "covariates") {
  if (is.null(p) || is.na(p)) return(NULL)
  effect <- if (study$cost_varies) "effect, net of a cost that varies," else "effect of treatment"
  shown <- if (p < 0.001) "p < 0.001" else paste("p =", format(round(p, 2 + (p < 0.1)), nsmall = 2))
  opening <- if (p < 0.05) "The" else "There is no clear evidence that the"
  sprintf("%s %s varies with the %s (%s).", opening, effect, covariates, shown)
}
