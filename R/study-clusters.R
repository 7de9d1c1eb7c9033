# Where arms were assigned by cluster, no cluster ever had both. If a row's outcome depends on the
# arms of its cluster's other rows, the study says nothing of a rule that parts a cluster.

# Whether next to no cluster has both arms, where rows assigned one by one would show it.
is_assigned_by_cluster <- function(study) {
  if (is.null(study$cluster)) return(FALSE)
  sizes <- tabulate(study$cluster)
  share <- mean(study$treated)
  one_arm <- share^sizes + (1 - share)^sizes
  treated <- tabulate(study$cluster[study$treated == 1], length(sizes))
  sum(treated > 0 & treated < sizes) <= 0.05 * sum(1 - one_arm) && sum(log(one_arm)) < log(0.01)
}

# The share of the clusters that were assigned whole in which `treats` differ.
parted_share <- function(treats, study) {
  if (!isTRUE(study$by_cluster)) return(0)
  cluster <- given_clusters(study)
  mean(varies_within(treats, cluster)[!duplicated(cluster)])
}

describe_parting <- function(share, subject) {
  paste(
    sprintf("%s gives different decisions within %s of clusters,", subject, format_share(share)),
    "but arms were assigned by cluster, so that was never tried. Its value and any certificate",
    "hold only if a row can have its own arm, and is not affected by the arms of the others."
  )
}

caution_parting <- function(treats, study, subject) {
  share <- parted_share(treats, study)
  if (share == 0) return(invisible())
  caution(c(
    "{describe_parting(share, subject)}",
    i = "For one decision a cluster, use covariates that are constant in it, such as its mean age."
  ))
}

# A site that is both a cluster and a covariate. Folds keep clusters whole, so no model would see
# the site of a row that it predicts, and confounding by site would stay in the scores.

# The study as its nuisance models should see it. Given its site, a row is its own unit, so the
# models are cross-fitted within sites. Standard errors and held-out policies still use clusters.
within_sites <- function(study, needs_arms = TRUE) {
  if (is.null(study$cluster)) return(study)
  is_site <- function(spec) {
    marks_clusters(study, spec) && (!needs_arms || has_arms_within(study, spec))
  }
  specs <- Filter(is_site, study$x$specs)
  if (length(specs) == 0) return(study)
  site <- site_numbers(study, specs[[sort(names(specs), method = "radix")[1]]])
  study["cluster"] <- list(NULL)
  study$fold <- folds_within_sites(study, site)
  study
}

site_numbers <- function(study, spec) {
  site <- frame_column(study$x, spec$name)
  match(site, unique(site))
}

# Whether most rows have a label that no other cluster has. A number is a label only if it is the
# cluster's own column, since a cluster's size or mean income also tells it from the rest.
marks_clusters <- function(study, spec) {
  if (!is_categorical(spec)) return(spec$name %in% study$role_names$cluster)
  site <- site_numbers(study, spec)
  shared <- site[study$cluster != study$cluster[match(site, site)]]
  mean(site %in% shared) < 0.5
}

# A covariate with fewer labels than clusters is not refused, since it may mark them only by chance,
# in a part of the study.
has_arms_within <- function(study, spec) {
  site <- site_numbers(study, spec)
  counts <- arm_counts(study$treated, site, max(site))
  one_arm <- counts[1, ] == 0 | counts[2, ] == 0
  if (mean(one_arm[site]) <= 0.5) return(TRUE)
  if (is_categorical(spec) && length(spec$levels) < max(study$cluster)) return(FALSE)
  refuse(c(
    "Adjusting for {.var {spec$name}}, which marks the clusters, needs both arms in each of them.",
    x = "There is only one arm in {sum(one_arm)} of its {length(one_arm)} values.",
    i = "Leave {.var {spec$name}} out of the formula, or give the {.arg propensity}."
  ))
}

# Each arm of each site is dealt evenly over the folds, in the order of the rows' own lots.
folds_within_sites <- function(study, site) {
  lot <- draw_lots(study)
  first_lot <- function(group) stats::ave(lot, group, FUN = min)
  drawn <- order(first_lot(site), first_lot(2 * site + study$treated), lot)
  replace(site, drawn, rep_len(seq_len(max(3, length(unique(study$fold)))), length(site)))
}
