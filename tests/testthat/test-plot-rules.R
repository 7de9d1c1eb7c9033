box_data <- function(fit) ggplot2::layer_data(plot(fit), 2)

test_that("the tree shows each condition, decision and share", {
  study <- hand_study(data.frame(age = c(20, 40, 60, NA), site = rep(c("a", "b"), each = 10)))
  rule <- branch(
    cut_condition("age", 30, TRUE), leaf(to_treated),
    branch(
      cut_condition("age", 50, TRUE), leaf(abstain), treat_if(levels_condition("site", "a", "b"))
    )
  )
  expect_identical(box_data(hand_policy(rule, study))$label, c(
    "age <= 30 or missing", "age > 30", "age <= 50", "age > 50", "site is a", "site is b",
    "Treat (arm = 1): 50.0%", "Abstain: 25.0%", "Treat (arm = 1): 10.0%",
    "Do not treat (arm = 0): 15.0%"
  ))
  single <- box_data(hand_policy(leaf(to_control), study))
  expect_identical(single$label, c("everyone", "Do not treat (arm = 0): 100.0%"))
})

test_that("sixteen leaves with long labels fit a page at a legible size, without overlap", {
  names <- paste("baseline measurement number", 1:4, "(mmHg)")
  data <- stats::setNames(expand.grid(rep(list(c(0.5, 1.5)), 4)), names)
  parity <- function(names, action) {
    if (length(names) == 0) return(leaf(arm_decision(action)))
    branch(cut_condition(names[1], 1), parity(names[-1], action), parity(names[-1], 1 - action))
  }
  fit <- hand_policy(parity(names, 1), hand_study(data))
  boxes <- box_data(fit)
  expect_identical(sum(boxes$full), 16L)
  meet <- function(low, high) outer(low, high, "<") & t(outer(low, high, "<"))
  expect_identical(sum(meet(boxes$xmin, boxes$xmax) & meet(boxes$ymin, boxes$ymax)), nrow(boxes))

  withr::local_pdf(NULL)
  expect_silent(print(plot(fit)))
  width <- (boxes$xmax - boxes$xmin) / max(boxes$xmax) * 6.8 * 72
  height <- (boxes$ymax - boxes$ymin) / -min(boxes$ymin) * 6 * 72
  fitted <- fit_labels(boxes$label, width, height)
  expect_true(all(fitted$width <= width & fitted$height <= height))
  expect_gte(fitted$size, 8)
  expect_identical(gsub("\n", " ", fitted$text), boxes$label)
})

test_that("users' text is drawn as it is, and very long conditions are shortened", {
  levels <- c("{stop('x')}", "50%s", "a^2 == b", sprintf("level number %d", 1:15))
  study <- hand_study(data.frame("x[1]" = rep(levels, 3), check.names = FALSE))
  fit <- hand_policy(treat_if(levels_condition("x[1]", levels[1:3], levels[-(1:3)])), study)
  labels <- box_data(fit)$label
  expect_identical(labels[1], "x[1] in {{stop('x')}, 50%s, a^2 == b}")
  expect_match(labels[2], "^x\\[1\\] in \\{level number 1, .* \\.\\.\\. .*level number 15\\}$")
  withr::local_pdf(NULL)
  for (type in c("rules", "map")) expect_silent(print(plot(fit, type)))
})

test_that("long names of arms move to the caption", {
  data <- data.frame(x = 1:20, y = sin(1:20), given = paste(c("(low)", "(high)"), strrep("a", 30)))
  study <- policy_study(y ~ x, data, "given", data$given[2], propensity = 0.5)
  fit <- hand_policy(treat_if(cut_condition("x", 5)), study)
  expect_identical(box_data(fit)$label[3:4], c("Treated arm: 25.0%", "Control arm: 75.0%"))
  for (type in c("rules", "map")) {
    expect_match(plot(fit, type)$labels$caption, "Treated arm: (high) aaa", fixed = TRUE)
  }
})

test_that("a plot's type and arguments are checked", {
  fit <- hand_policy(leaf(to_treated), hand_study(data.frame(x = sqrt(1:20))))
  expect_error(plot(fit, "tree"), "`type` must be one of")
  expect_error(plot(fit, "safety"), "needs a fit from `safe_policy()`", fixed = TRUE)
  expect_error(plot(fit, data = data.frame(x = 1)), "are for")
})

test_that("a searched tree is drawn with its conditions and its actions' names", {
  tree <- search_tree(cbind(age = 1:10), cbind(wait = 0, treat = 1:10 - 4.5))
  drawn <- unlist(lapply(ggplot2::ggplot_build(plot(tree))$data, `[[`, "label"))
  expect_setequal(drawn, c("age <= 4", "age > 4", "action 1 (wait)", "action 2 (treat)"))
})
