map_data <- function(n = 200) {
  data.frame(
    age = runif(n, 20, 80), dose = rexp(n) + 0.1, site = sample(c("a", "b", "c"), n, TRUE),
    day = as.Date("2020-01-01") + sample(300, n, TRUE)
  )
}

action_colours <- function(fit, data) {
  unname(plot_colours[c("light", "dark", "medium")])[predict(fit, data)]
}

# The colour of the one tile under each point.
colours_at <- function(map, x, y) {
  tiles <- ggplot2::layer_data(map, 1)
  unlist(Map(function(x, y) {
    tiles$fill[tiles$xmin < x & x <= tiles$xmax & tiles$ymin < y & y <= tiles$ymax]
  }, x, y))
}

test_that("each row is drawn on its own decision, for numbers, factors, dates and missing values", {
  set.seed(1)
  data <- map_data()
  data$age[1:10] <- NA
  data$site[5:20] <- NA
  study <- hand_study(data)
  first <- treat_if(cut_condition("age", 50.123, TRUE))
  seconds <- list(
    cut_condition("dose", 0.777), levels_condition("site", "b", c("a", "c"), FALSE),
    cut_condition("day", 18400)
  )
  for (second in seconds) {
    fit <- hand_policy(where_agreed(first, treat_if(second)), study)
    stream <- .Random.seed
    map <- plot(fit, "map", data = study)
    expect_identical(.Random.seed, stream)
    points <- ggplot2::layer_data(map, 2)
    expect_identical(points$fill, action_colours(fit, data))
    expect_identical(colours_at(map, points$x, points$y), points$fill)
  }
})

test_that("computed covariates and formulas are mapped in the data's own units", {
  set.seed(2)
  data <- map_data()
  study <- hand_study(data, y ~ age + log(dose))
  formula <- as_rule(~ age > 40 + 10 * dose, study$x, study$labels, "rule")
  fit <- hand_policy(where_agreed(formula, treat_if(cut_condition("log(dose)", 0))), study)
  new <- expand.grid(age = c(30, 47, 70), dose = c(0.3, 0.9, 1.2, 2))
  map <- plot(fit, "map", data, ~ age + dose)
  expect_identical(colours_at(map, new$age, new$dose), action_colours(fit, new))
  expect_error(plot(fit, "map"), "Give `data`")
})

test_that("without data the axes mark the cuts, and other covariates are held as stated", {
  set.seed(3)
  study <- hand_study(map_data(), y ~ age + log(dose) + site)
  inner <- branch(levels_condition("site", "a", c("b", "c")), leaf(to_treated), leaf(abstain))
  rule <- branch(cut_condition("age", 50), branch(
    cut_condition("log(dose)", 0), leaf(to_control), inner
  ), leaf(to_control))
  fit <- hand_policy(rule, study)
  map <- plot(fit, "map")
  expect_identical(ggplot2::layer_scales(map)$x$get_labels(), "50")
  expect_match(map$labels$caption, "holds site = a")
  expect_identical(colours_at(map, 0.5, c(0.5, 1.5)), unname(plot_colours[c("light", "dark")]))
  map <- plot(fit, "map", covariates = ~ log(dose) + age, at = list(site = "c"))
  expect_identical(colours_at(map, 1.5, 0.5), plot_colours[["medium"]])
})

test_that("cells are mapped at their own values, and a constant policy fills the plane", {
  data <- expand.grid(a = (1:12)^2, b = 1:3)
  study <- hand_study(data)
  fit <- hand_policy(treat_if(cells_condition(list(a = c(4, 100), b = c(1, 3)))), study)
  map <- plot(fit, "map", data)
  expect_identical(colours_at(map, sqrt(data$a), data$b), action_colours(fit, data))
  for (given in list(NULL, data)) {
    map <- plot(hand_policy(leaf(to_treated), study), "map", given)
    expect_identical(colours_at(map, 0.5, 0.5), plot_colours[["dark"]])
  }
})

test_that("bad arguments of a map are refused by name", {
  set.seed(4)
  data <- map_data()
  by_site <- treat_if(levels_condition("site", "a", c("b", "c")))
  rule <- where_agreed(treat_if(cut_condition("age", 50)), by_site)
  fit <- hand_policy(rule, hand_study(data))
  expect_error(plot(fit, "map", data["age"]), "must have the column `site`")
  expect_error(plot(fit, "map", data[0, ]), "no rows")
  expect_error(plot(fit, "map", data, ~ age + dose + day), "`covariates` must be")
  expect_error(plot(fit, "map", data, ~ age + weight), "must have the column `weight`")
  expect_error(plot(fit, "map", covariates = ~dose), "does not use `dose`")
  expect_error(plot(fit, "map", at = list(age = 3)), "`at` names `age`")
  expect_error(plot(fit, "map", covariates = ~age, at = list(site = 1:2)), "`at` must be")
  expect_error(plot(fit, "map", covariates = ~age, at = list(site = "z")), "cannot decide")
})
