#ifndef SAFEPOLICY_REGRESS_RUNNER_H_
#define SAFEPOLICY_REGRESS_RUNNER_H_

#include <cstddef>
#include <functional>

namespace safepolicy::regress {

using Task = std::function<void(std::size_t)>;

inline void run_in_order(std::size_t count, const Task& task) {
  for (std::size_t i = 0; i < count; ++i) task(i);
}

// How the caller runs independent tasks, and how it stops a long fit: `poll` throws.
struct Runner {
  std::function<void()> poll;
  std::function<void(std::size_t, const Task&)> run = run_in_order;
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_RUNNER_H_
