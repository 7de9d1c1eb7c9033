#' Plan a study that borrows historical controls
#'
#' Simulates the error, coverage and power of [borrow_ate()] as the historical controls drift.
#' All methods, drifts and bounds share each run's data, so their differences are precise.
#'
#' The runs use the current [future::plan()], on one machine or a cluster, and give the same result
#' on any plan after the same [set.seed()]. Other processes get the workspace objects and the
#' packages that `design` names, and use one thread each. Progress goes through
#' [progressr::handlers()].
#'
#' @param design A function of no arguments that draws one data set, or the result of
#'   [pilot_design()]. It returns a list of `study`, a [policy_study()]; `effect`, the true average
#'   effect; and `historical`. That is a data frame, to whose outcome each drift is added, or a
#'   `function(drift)` that returns a data frame, for binary outcomes and uneven shifts.
#' @param drift A numeric vector: the shifts of the historical outcome to try.
#' @param methods A character vector of [borrow_ate()]'s methods. `"edo"` is always included.
#' @param max_bias A numeric vector: the bounds on the shift that the analyst might state.
#' @param runs A whole number, at least 2: the data sets to draw.
#' @param level One number between 0 and 1: the intervals' confidence level.
#' @param ... Other arguments of [borrow_ate()], such as `prognostic`.
#' @return A data frame of class `borrowing_simulation`, with a `plot()` method and a row for each
#'   method, bound and drift: `bias`, `mse`, `coverage`, mean `width`, `power` (the share of
#'   intervals that exclude zero) and the mean share `borrowed`. `relative_mse` and `relative_width`
#'   divide by those of `"edo"`. Columns ending in `_se` are Monte Carlo standard errors.
#' @examples
#' design <- function() {
#'   draw <- function(n, treat) {
#'     x <- rnorm(n)
#'     data.frame(x, treat, y = x + 0.5 * treat + rnorm(n))
#'   }
#'   study <- policy_study(y ~ x, draw(100, rep(0:1, 50)), "treat", propensity = 0.5)
#'   list(study = study, historical = draw(500, 0), effect = 0.5)
#' }
#' set.seed(1)
#' plan <- simulate_borrowing(design, drift = c(0, 0.2, 0.5), max_bias = c(0.2, Inf), runs = 30)
#' plan
#' plot(plan)
#' @export
simulate_borrowing <- function(design, drift, methods = "pessimistic", max_bias = Inf, runs = 500,
                               level = 0.95, ...) {
  check_class(design, "function", "a function or the result of `pilot_design()`")
  check_numbers(drift, "finite numbers", is.finite)
  check_numbers(max_bias, "numbers of at least 0", function(bound) bound >= 0)
  check_class(methods, "character", "a character vector")
  for (method in methods) check_choice(method, names(borrow_methods), name = "methods")
  check_count(runs, min = 2)
  check_probability(level)
  check_argument_names(
    list(...), names(formals(borrow_settings)), "Name arguments of {.fn borrow_ate} in full."
  )
  cells <- expand.grid(
    max_bias = unique(max_bias), method = union("edo", methods), drift = unique(drift),
    stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE
  )
  cells$max_bias[cells$method == "edo"] <- Inf
  cells <- unique(cells)[c("method", "max_bias", "drift")]
  run <- borrowing_run(design, cells, level, borrow_settings(...))
  results <- run_replicates(runs, run, design)
  summarise_runs(cells, simplify2array(results, except = NULL), level)
}

# Returns the function that makes one run: a matrix with a column for each cell.
borrowing_run <- function(design, cells, level, settings) {
  list(design, cells, level, settings) # Evaluated here, before they travel to other processes.
  function(index) {
    drawn <- check_drawn(design())
    check_bound_possible(cells$max_bias, outcome_span(drawn$study))
    terms_at <- drifting_terms(drawn, settings)
    do.call(cbind, lapply(unique(cells$drift), function(drift) {
      here <- cells$drift == drift
      solutions <- choose_weights(terms_at(drift), unique(cells$method), settings)
      mapply(run_record, solutions[cells$method[here]], cells$max_bias[here], level, drawn$effect)
    }))
  }
}

check_drawn <- function(drawn) {
  is_valid <- is.list(drawn) && inherits(drawn[["study"]], "policy_study") &&
    is_number(drawn[["effect"]]) && !is.null(drawn[["historical"]])
  if (!is_valid) {
    refuse(c(
      "{.arg design} must return {.code list(study = , historical = , effect = )}.",
      i = "They are a {.fn policy_study}, a data frame or function, and one number."
    ))
  }
  drawn
}

# A constant drift moves the historical regression by that constant, so nothing is refitted.
drifting_terms <- function(drawn, settings) {
  settings$resampled <- TRUE # A design may draw both samples from the same rows.
  own <- experiment_terms(drawn$study)
  with_history <- function(data) {
    history_terms(own, read_history(drawn$study, data, settings), settings)
  }
  if (is.function(drawn$historical)) return(function(drift) with_history(drawn$historical(drift)))
  unshifted <- with_history(drawn$historical)
  moved <- if (own$scores$method == "ipw") 2 else 1
  function(drift) {
    terms <- unshifted
    if (drift != 0 && !is.null(terms$events)) {
      refuse(c(
        "A drift cannot be added to a binary outcome.",
        i = "Let the design return {.field historical} as a {.code function(drift)}."
      ))
    }
    if (!is.null(terms$history)) terms$gaps[[moved]] <- terms$gaps[[moved]] - drift
    terms
  }
}

run_record <- function(solution, max_bias, level, effect) {
  result <- borrow_result(solution, max_bias, level)
  interval <- result$interval
  c(
    error = result$estimate - effect, coverage = interval[1] <= effect && effect <= interval[2],
    width = diff(interval), power = excludes_zero(result),
    borrowed = borrowed_share(result)
  )
}

# `results` is records by cells by runs. The first cell is "edo".
summarise_runs <- function(cells, results, level) {
  record <- function(name) matrix(results[name, , ], nrow(cells))
  error_of <- function(values) apply(values, 1, stats::sd) / sqrt(ncol(values))
  with_error <- function(name, values) {
    stats::setNames(list(rowMeans(values), error_of(values)), paste0(name, c("", "_se")))
  }
  squares <- record("error")^2
  relative <- rowMeans(squares) / mean(squares[1, ])
  width <- rowMeans(record("width"))
  table <- data.frame(
    cells, with_error("bias", record("error")), with_error("mse", squares),
    relative_mse = relative,
    relative_mse_se = error_of(squares - outer(relative, squares[1, ])) / mean(squares[1, ]),
    with_error("coverage", record("coverage")), width = width, relative_width = width / width[1],
    with_error("power", record("power")), borrowed = rowMeans(record("borrowed")),
    level = level, runs = ncol(squares)
  )
  table <- table[order(match(table$method, cells$method), table$max_bias, table$drift), ]
  rownames(table) <- NULL
  structure(table, class = c("borrowing_simulation", "data.frame"))
}
