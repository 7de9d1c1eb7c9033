test_that("sums over features equal those over the standardised matrix, on any threads", {
  set.seed(1)
  for (n in c(1, 128, 300, 20001)) {
    design <- cbind(rnorm(n, 1e6), rexp(n), 7, rbinom(n, 1, 0.3))
    features <- new_features(design, new_scaler(design))
    z <- matrix(scale(design) * sqrt(n / (n - 1)), n)
    z[is.na(z)] <- 0
    weights <- runif(n)
    cluster <- rep_len(1:9, n)
    multiplier <- rnorm(max(cluster))
    totals <- unname(rowsum(weights * sweep(z, 2, 1:4), cluster)) * multiplier
    on_threads <- function(threads) {
      withr::local_options(safepolicy.threads = threads)
      list(
        feature_gram(features, weights), feature_means(features, weights),
        feature_sums(features, weights, 1:4 + 0, cluster, multiplier)
      )
    }
    expect_identical(on_threads(2), on_threads(1))
    expect_equal(on_threads(1), list(
      crossprod(z, weights * z), colSums(weights * z) / sum(weights),
      rbind(colSums(totals), colSums(totals^2))
    ))
    expect_equal(feature_index_cpp(features, 1:4 + 0), drop(z %*% 1:4))
    tilt <- list(columns = 2:1, theta = c(-1, 0.5, 2), peak = 0.9)
    index <- drop(cbind(1, pmin(pmax(z[, 2:1, drop = FALSE], -4), 4)) %*% tilt$theta)
    expect_equal(tilt_share(tilt, features), pmin(1, plogis(index) / 0.9))
  }
})
