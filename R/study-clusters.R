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

# The share of the clusters that were assigned whole in which `actions` differ.
parted_share <- function(actions, study) {
  if (!isTRUE(study$by_cluster)) return(0)
  cluster <- given_clusters(study)
  mean(varies_within(actions, cluster)[!duplicated(cluster)])
}

describe_parting <- function(share, subject) {
  paste(
    sprintf("%s gives different decisions within %s of clusters,", subject, format_share(share)),
    "but arms were assigned by cluster, so that was never tried. Its value and any certificate",
    "hold only if a row can have its own arm, and is not affected by the arms of the others."
  )
}

caution_parting <- function(actions, study, subject) {
  share <- parted_share(actions, study)
  if (share == 0) return(invisible())
  caution(c(
    "{describe_parting(share, subject)}",
    i = "For one decision a cluster, use covariates that are constant in it, such as its mean age."
  ))
}
