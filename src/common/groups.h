#ifndef SAFEPOLICY_COMMON_GROUPS_H
#define SAFEPOLICY_COMMON_GROUPS_H

#include <cstddef>
#include <vector>

#include "common/column.h"

namespace safepolicy {

// Sums by cluster, in order of first appearance. Throws unless the ids are positive.
std::vector<double> cluster_sums(const double* values, const int* cluster, std::size_t size);

// Writes each row's rank among the distinct rows of `keys`, which `sorted` puts in order. Rows and
// ranks count from 1.
void dense_ranks(const std::vector<Column>& keys, const int* sorted, int size, int* ranks);

}  // namespace safepolicy

#endif
