#ifndef SAFEPOLICY_COMMON_RUNNER_H
#define SAFEPOLICY_COMMON_RUNNER_H

#include <cstddef>
#include <mutex>

#include "common/monitor.h"

namespace safepolicy {

// A task holds this while it uses Armadillo. Some builds of BLAS and LAPACK, such as the serial
// OpenBLAS, give wrong answers when two threads call them at once.
inline std::mutex blas_mutex;

// The threads that a fit may use, and the monitor that can interrupt it.
struct Runner {
  Monitor& monitor;
  int threads;

  // Runs task(0), ..., task(count - 1), which must be independent.
  template <typename Task>
  void run(std::size_t count, const Task& task) const {
    monitor.run_tasks(static_cast<int>(count), threads, [&](int index, int) { task(index); });
  }
};

}  // namespace safepolicy

#endif  // SAFEPOLICY_COMMON_RUNNER_H
