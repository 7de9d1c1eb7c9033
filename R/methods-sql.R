#' Write a policy as SQL
#'
#' Writes one `CASE` expression that gives each row of a table the label that [predict()] gives
#' it, so that a policy can score data where it lives. It has a `WHEN` for each row of `tidy()`.
#'
#' @section Rows that the rules cannot decide:
#' `NULL` and blank text are missing values. Where a rule needs a level or a missing value that
#' training never saw, an abstaining policy abstains and a safe policy follows its baseline. For
#' any other policy the result is `NULL`, where [predict()] would stop. It is also `NULL` for a row
#' with an infinite or `NaN` number, such as the covariate `log(x)` at zero.
#'
#' @section What can be written:
#' Covariates and formulas may use arithmetic (`^` with a whole power), comparisons, `&`, `|`, `!`,
#' `%in%`, `I()`, `abs()`, `sqrt()`, `exp()`, `floor()`, `log()`, `log2()`, `log10()`, `log1p()`,
#' `pmin()` and `pmax()` of two values, `ifelse()`, `is.na()`, `scale()`, `as.numeric()` and
#' `factor(x)`. Anything else is refused by name, as are rules given as functions, and an effect
#' model from a forest or from your own learner. Compute such a term as a column instead.
#'
#' @section Databases:
#' The table's columns must have the types that they had in the study, and text must compare
#' exactly, which it does not under a collation that ignores case. Date-times without a zone are
#' read as UTC. The SQL is checked on SQLite and PostgreSQL. On SQLite, give `con`: dates, which may
#' be ISO text or R's numbers, need it, and without it SQLite may read the name of an absent column
#' as text. Other databases may lack some of the casts and date functions.
#'
#' @param fit A fitted policy.
#' @param con A DBI connection, which decides how names and text are quoted, or `NULL` for standard
#'   SQL. No query is sent to it.
#' @return One string, of class [DBI::SQL]. Its values are the study's two labels and `'abstain'`,
#'   as text.
#' @examplesIf rlang::is_installed(c("speff2trial", "RSQLite"))
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' as_sql(fit)
#'
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "patients", ACTG175)
#' DBI::dbGetQuery(con, paste("SELECT pidnum,", as_sql(fit, con), "AS arm FROM patients LIMIT 5"))
#' DBI::dbDisconnect(con)
#' @export
as_sql <- function(fit, con = NULL) {
  check_policy(fit, "fit")
  scope <- sql_scope(con)
  scope$covariates <- lapply(fit$specs, function(spec) sql_translate(spec$expr, scope))
  rules <- rules_in_turn(fit$rule, fit$fallback)
  actions <- unlist(lapply(rules, leaf_actions))
  labels <- scope$text(as.character(action_labels(actions, fit$study$labels)))
  conditions <- unlist(lapply(rules, sql_leaf_conditions, scope))
  clauses <- c(
    sprintf("WHEN %s THEN NULL", sql_unreadable(fit$specs, rules, scope)),
    sprintf("WHEN %s THEN %s", conditions, labels)
  )
  last <- length(clauses)
  if (last > 1 && is_leaf(rules[[length(rules)]])) {
    clauses[last] <- paste("ELSE", labels[length(labels)])
  }
  DBI::SQL(paste0("CASE\n", paste0("  ", clauses, "\n", collapse = ""), "END"))
}

sql_leaf_conditions <- function(rule, scope, path = character()) {
  if (is_leaf(rule)) return(if (length(path) == 0) "1 = 1" else paste(path, collapse = " AND "))
  sides <- test_sql(rule$test, scope)
  c(
    sql_leaf_conditions(rule$yes, scope, c(path, sides[["yes"]])),
    sql_leaf_conditions(rule$no, scope, c(path, sides[["no"]]))
  )
}

# Conditions under which predict() stops, whichever rule the row would reach.
sql_unreadable <- function(specs, rules, scope) {
  tests <- unlist(lapply(rules, rule_tests), recursive = FALSE)
  types <- unlist(lapply(c(unname(specs), tests), function(user) user$expr$types), FALSE)
  invalid <- Map(sql_invalid_column, names(types), types, list(scope))
  unique(unlist(c(invalid, lapply(scope$covariates, `[[`, "undefined")), use.names = FALSE))
}

# Databases rank NaN above all numbers. So does SQLite with text, unless it converts the bounds,
# which `+` prevents; and it casts text such as 'TRUE' to 0.
sql_invalid_column <- function(name, type, scope) {
  column <- sql_column(name, type, scope)
  if (type$kind == "logical") {
    spelling <- sprintf("TRIM(CAST(%s AS CHAR(5)))", column$stored)
    return(paste(sql_numeric(column), "<> 1 AND", spelling, "NOT IN ('0', '0.0', 'false')"))
  }
  if (type$kind == "numeric" || (scope$sqlite && column$kind != "text")) {
    sprintf("+%s NOT BETWEEN -1e308 AND 1e308", column$sql)
  }
}

# All that depends on the database.
sql_scope <- function(con) {
  if (!requireNamespace("DBI", quietly = TRUE)) {
    refuse("{.fn as_sql} needs the DBI package. Run {.code install.packages(\"DBI\")}.")
  }
  if (!is.null(con) && !(isS4(con) && inherits(con, "DBIConnection"))) {
    refuse_argument("con", "a DBI connection or NULL", con)
  }
  quoter <- con %||% DBI::ANSI()
  double <- if (is.null(con)) "REAL" else DBI::dbDataType(con, 0.5)
  list(
    name = function(names) as.character(DBI::dbQuoteIdentifier(quoter, enc2utf8(names))),
    text = function(text) as.character(DBI::dbQuoteString(quoter, enc2utf8(text))),
    # Outside SQLite, REAL has half the digits.
    double = if (toupper(double) == "REAL") "DOUBLE PRECISION" else double,
    sqlite = inherits(con, "SQLiteConnection")
  )
}
