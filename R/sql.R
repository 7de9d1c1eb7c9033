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
#' The SQL is written for one database, and is tested on SQLite, PostgreSQL and MariaDB. A
#' connection to any other is refused. If yours follows one of the three, as MySQL follows MariaDB,
#' you may name that `dialect`, but compare the result with [predict()] on your own rows first.
#'
#' Labels match exactly, as in R, even where a column's collation ignores case, accents or trailing
#' spaces. A column that holds the wrong kind of value, such as `'12 kg'` for a number, gives `NULL`
#' or an error from the database. The columns may be stored as follows.
#'
#' * A number may have any numeric type. PostgreSQL's `REAL` is read as the decimal that it shows.
#'   MariaDB's `FLOAT` stores 1.2 as 1.2000000477, and clients differ on which they read, so a row
#'   gets `NULL` if that difference changes a condition. `DOUBLE` and `DECIMAL` avoid this.
#' * A factor may be text or an enumeration, or numbers or logicals if its labels spell those.
#' * A column with value labels, as haven reads them, holds its codes. Where the labels name
#'   categories, it may hold the labels instead. A code that a file declares missing must be `NULL`.
#' * A logical may be a boolean, or 0 and 1.
#' * A date or date-time has the database's type. In SQLite it is ISO 8601 text, or the days or
#'   seconds since 1970. A date-time without a zone is read as UTC. MariaDB gives `NULL` for
#'   date-times unless the session is in UTC, as it is by default with RMariaDB, and otherwise after
#'   `SET time_zone = '+00:00'`.
#' * A time difference is a number, in the units that it had in the study.
#'
#' @param fit A fitted policy.
#' @param con A DBI connection from RSQLite, RPostgres or RMariaDB, which says which database to
#'   write for, or `NULL`. No query is sent to it.
#' @param dialect The database to write for, if there is no `con`: `"sqlite"`, `"postgresql"` or
#'   `"mariadb"`. One of `con` and `dialect` is needed.
#' @return One string, of class [DBI::SQL]. Its values are the study's two labels and `'abstain'`,
#'   as text.
#' @examplesIf rlang::is_installed(c("speff2trial", "RSQLite"))
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' as_sql(fit, dialect = "postgresql")
#'
#' con <- DBI::dbConnect(RSQLite::SQLite())
#' DBI::dbWriteTable(con, "patients", ACTG175)
#' DBI::dbGetQuery(con, paste("SELECT pidnum,", as_sql(fit, con), "AS arm FROM patients LIMIT 5"))
#' DBI::dbDisconnect(con)
#' @export
as_sql <- function(fit, con = NULL, dialect = NULL) {
  fit <- check_fit(fit, "fit")
  if (!requireNamespace("DBI", quietly = TRUE)) {
    refuse("{.fn as_sql} needs the DBI package. Run {.code install.packages(\"DBI\")}.")
  }
  scope <- sql_scope(sql_dialect(choose_dialect(con, dialect)), fit$specs)
  rules <- rules_in_turn(fit$rule, fit$fallback)
  decisions <- unlist(lapply(rules, leaf_decisions))
  labels <- scope$text(as.character(decision_labels(decisions, fit$study$labels)))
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
  sides <- condition_sql(rule$condition, scope)
  c(
    sql_leaf_conditions(rule$yes, scope, c(path, sides[["yes"]])),
    sql_leaf_conditions(rule$no, scope, c(path, sides[["no"]]))
  )
}

# A dialect, with the value of each covariate.
sql_scope <- function(dialect, specs) {
  dialect$covariates <- lapply(specs, function(spec) {
    value <- sql_translate(spec$expr, dialect)
    if (is.symbol(spec$expr$call)) value$known <- spec$levels
    value
  })
  dialect
}

# Conditions under which a row has no answer, whichever rule it would reach.
sql_unreadable <- function(specs, rules, scope) {
  conditions <- unlist(lapply(rules, rule_conditions), recursive = FALSE)
  types <- unlist(lapply(c(unname(specs), conditions), function(user) {
    stored_types(user$expr)
  }), FALSE)
  check_sql_names(unique(names(types)), scope)
  invalid <- Map(function(name, type) {
    if (!is_categorical(type)) sprintf(scope$invalid[[type$kind]], scope$name(name))
  }, names(types), types)
  infinite <- lapply(scope$covariates, function(value) {
    c(value$undefined, if (is_calculated(value)) sql_not_finite(value$sql))
  })
  unique(unlist(c(invalid, infinite, sql_ambiguous(conditions, specs, scope)), use.names = FALSE))
}

# Categories with value labels may be stored as text, unless a label could be taken for a code.
stored_types <- function(expr) {
  labels <- if (rlang::is_call(expr$call, "named_codes")) expr$types[[1]]$labels
  if (!is.null(labels) && !any(names(labels) %in% labels)) expr$types[[1]]$kind <- "factor"
  expr$types
}

check_sql_names <- function(names, scope) {
  keys <- scope$name_key(as.character(names))
  alike <- names[!is_unique(keys)]
  if (length(alike) > 0) {
    refuse("This database takes {.var {alike}} for one column. Rename them and fit again.")
  }
}

# Conditions under which a condition's answer depends on whether numbers are read as stored or as
# shown.
sql_ambiguous <- function(conditions, specs, scope) {
  if (is.null(scope$displayed)) return(list())
  displayed <- sql_scope(replace(scope, "numeric", scope$displayed), specs)
  lapply(unique(conditions), function(condition) {
    readings <- c(
      condition_sql(condition, scope)[["yes"]], condition_sql(condition, displayed)[["yes"]]
    )
    if (readings[1] != readings[2]) sprintf("NOT ((%s) <=> (%s))", readings[1], readings[2])
  })
}
