// A few far values, such as the code 999999 for "unknown", can squeeze all the others into a sliver
// of a column's range, where no spline or product tells them apart. So can a long tail.

#ifndef SAFEPOLICY_REGRESS_DENSE_RANGES_H_
#define SAFEPOLICY_REGRESS_DENSE_RANGES_H_

#include <cstddef>
#include <vector>

#include "regress/histogram.h"

namespace safepolicy::regress {

// The narrow ranges that hold many of the values, and those within them in turn. NaN is ignored.
// The time is linear, and the result does not depend on the order of the values.
std::vector<Range> dense_ranges(const double* values, std::size_t size);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_DENSE_RANGES_H_
