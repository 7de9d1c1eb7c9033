labelled_rows <- function() {
  skip_if_not_installed("haven")
  data <- expand.grid(sex = c(1, 2, NA), area = c("N", "S"), pain = 0:4, stringsAsFactors = FALSE)
  data$sex <- haven::labelled(data$sex, c(male = 1, female = 2))
  data$area <- haven::labelled(data$area, c(north = "N", south = "S"))
  data$pain <- haven::labelled(as.double(data$pain), c(none = 0, worst = 4))
  data
}

test_databases("value labels name categories, stored as codes or as labels", function(con) {
  data <- labelled_rows()
  study <- hand_study(data)
  codes <- as.data.frame(haven::zap_labels(data))
  named <- transform(codes, sex = haven::as_factor(data$sex), area = haven::as_factor(data$area))
  unseen <- transform(codes, sex = sex + 1, area = tolower(area))
  rules <- list(
    treat_if(levels_condition("sex", "female", "male", FALSE)), treat_if(cut_condition("pain", 2)),
    treat_if(levels_condition("area", "north", "south")),
    as_rule(~ area == "north", study$x, study$labels, "rule"),
    as_rule(~ area %in% "S" & pain != "worst", study$x, study$labels, "rule")
  )
  for (rule in rules) {
    fit <- hand_policy(rule, study, leaf(abstain))
    expected <- row_predictions(fit, data)
    expect_setequal(expected, c("0", "1"))
    for (stored in list(codes, named, transform(codes, sex = as.character(sex)))) {
      expect_identical(sql_predictions(con, fit, stored), expected)
    }
    expect_same_in_sql(con, fit, unseen)
  }
})

test_databases("a formula on labelled numbers needs their codes", function(con) {
  data <- labelled_rows()
  study <- hand_study(data)
  codes <- as.data.frame(haven::zap_labels(data))
  for (formula in c(~ sex == "female", ~ sex %in% "male", ~ sex == 2, ~ factor(sex) == "1")) {
    fit <- formula_policy(formula, study, leaf(abstain))
    expect_identical(sql_predictions(con, fit, codes), row_predictions(fit, data))
    expect_no_answer(con, fit, data.frame(sex = c("male", "female")))
  }
  fit <- formula_policy(~ haven::as_factor(sex) == "female", study)
  expect_refusal(as_sql(fit, con), "as_factor")
})

test_databases("points, cells and effect models read value labels", function(con) {
  withr::local_seed(1)
  data <- labelled_rows()[rep(1:30, each = 20), ]
  codes <- as.data.frame(haven::zap_labels(data))
  effect <- 2 * (codes$sex %in% 2) + 2 * (codes$area == "N") - 1
  study <- hand_study(data, y ~ sex + area)
  x <- study$x
  encoder <- nuisance_encoder(x, "linear")
  tests <- list(
    linear_condition(list(
      list(name = "sex", levels = c("male", "female"), points = c(0, 2), missing = 0),
      list(name = "area", levels = c("north", "south"), points = c(2, 0), missing = NA)
    ), 1),
    cells_condition(list(sex = c("female", NA), area = c("north", "south"))),
    effect_condition(fit_nuisance("linear", encode(encoder, x), effect), encoder, x$specs)
  )
  for (test in tests) {
    fit <- hand_policy(treat_if(test), study)
    expected <- row_predictions(fit, data)
    expect_setequal(expected, c("0", "1"))
    expect_identical(sql_predictions(con, fit, codes), expected)
  }
})
