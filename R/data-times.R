# Users' code runs in the time zone in which it was written, with time differences in days, and
# with no clock. R would take the zone from the machine, and the units from the rows at hand.

# Sys.timezone() can start a process, so the usual link is read first.
machine_zone <- function() {
  if (nzchar(Sys.getenv("TZ"))) return(Sys.getenv("TZ"))
  link <- Sys.readlink("/etc/localtime")
  if (grepl("zoneinfo/", link)) return(sub(".*zoneinfo/", "", link))
  zone <- suppressWarnings(Sys.timezone())
  if (is.na(zone)) "UTC" else zone
}

column_zone <- function(values) {
  zone <- attr(values, "tzone")[1]
  if (is.null(zone) || zone %in% c("", NA)) machine_zone() else zone
}

# Evaluates `code` with the user's `functions`. Fits of formats 1 and 2 have no `zone`.
run_user_code <- function(code, columns, functions, zone) {
  if (is.null(zone)) return(eval(code, columns, list2env(functions, parent = baseenv())))
  if (zone != machine_zone()) {
    before <- Sys.getenv("TZ", NA)
    on.exit(if (is.na(before)) Sys.unsetenv("TZ") else Sys.setenv(TZ = before))
    Sys.setenv(TZ = zone)
  }
  eval(code, columns, steady_scope(functions))
}

# An environment of detached `objects` in which they, and the functions that they call, count days.
steady_scope <- function(objects) {
  objects <- lapply(objects, function(object) {
    if (typeof(object) != "closure" || isNamespace(environment(object))) return(object)
    check_no_clock(as.call(c(quote(list), formals(object), body(object))))
    environment(object) <- steady_scope(as.list(environment(object), all.names = TRUE))
    object
  })
  list2env(objects, parent = list2env(in_days, parent = baseenv()))
}

in_days <- list(
  difftime = function(time1, time2, tz, units = "auto") {
    base::difftime(time1, time2, tz, if (identical(units, "auto")) "days" else units)
  },
  `-.POSIXt` = function(e1, e2) {
    if (inherits(e1, "POSIXt") && inherits(e2, "POSIXt")) {
      return(base::difftime(e1, e2, units = "days"))
    }
    base::`-.POSIXt`(e1, e2)
  }
)

# Freezing the date would age no one, and following it would change a row's decision overnight.
check_no_clock <- function(code) {
  called <- setdiff(all.names(code), all.vars(code))
  clocks <- intersect(called, c("Sys.Date", "Sys.time", "today", "now"))
  if (length(clocks) > 0) {
    refuse(c(
      "{.fn {clocks}} would make a row's result depend on the day on which it is computed.",
      i = "Write the date itself, or count from a column, such as the date of each row's visit."
    ))
  }
}
