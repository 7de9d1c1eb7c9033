# The user's own learner: a `function(x, y, weights)` that returns a `function(x)`.

check_custom_learner <- function(learner) {
  arguments <- names(formals(args(learner)))
  if (length(arguments) < 3 && !"..." %in% arguments) {
    refuse(c(
      "{.arg learner} must take three arguments, but it takes {length(arguments)}.",
      i = "Write it as {.code function(x, y, weights)}, returning a {.code function(x)}."
    ))
  }
}

fit_custom <- function(learner, x, y, weights) {
  predictor <- blame_learner(learner(x, y, weights), "fitting", nrow(x))
  if (!is.function(predictor)) {
    refuse(c(
      "{.arg learner} must return a function, not {describe_value(predictor)}.",
      i = "End it with something like {.code function(x) predict(model, x)}."
    ))
  }
  predictor
}

predict_custom <- function(predictor, x) {
  fitted <- blame_learner(predictor(x), "predicting", nrow(x))
  if (!is.numeric(fitted) || length(fitted) != nrow(x)) {
    refuse(c(
      "The function that {.arg learner} returns must give one number for each row.",
      x = "For {nrow(x)} row{?s} it gave {describe_value(fitted)}."
    ))
  }
  wild <- sum(is.na(fitted) | abs(fitted) > 1e10 * max_scale)
  if (wild > 0) {
    refuse(c(
      "The function that {.arg learner} returns must give finite numbers.",
      x = "It gave {wild} missing, infinite or vast value{?s} for {nrow(x)} row{?s}.",
      i = "Columns of {.arg x} can be constant or collinear, which gives some models NA slopes."
    ))
  }
  as.vector(fitted, "double")
}

blame_learner <- function(result, stage, rows) {
  withCallingHandlers(result, error = function(error) {
    refuse("{.arg learner} failed while {stage} on {rows} row{?s}.", parent = error)
  })
}
