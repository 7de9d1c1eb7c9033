library(testthat)
library(safepolicy)

test_check("safepolicy")
