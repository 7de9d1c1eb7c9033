#ifndef SAFEPOLICY_COMMON_MONITOR_H
#define SAFEPOLICY_COMMON_MONITOR_H

#include <atomic>
#include <chrono>
#include <functional>
#include <limits>
#include <thread>

namespace safepolicy {

// Thrown by Monitor::check() when the time is up, or when another thread has failed.
struct Stopped {};

// Lets a long search be timed out, interrupted and watched.
class Monitor {
 public:
  // Gets the share of the work done, about ten times a second and only on the thread that made
  // the monitor. It interrupts the search by throwing.
  using Poll = std::function<void(double)>;
  static constexpr double kNoLimit = std::numeric_limits<double>::infinity();

  explicit Monitor(Poll poll, double time_limit = kNoLimit);

  // Any thread may call these. A check costs one reading of the clock.
  void check();
  void advance(double share);

  void enforce_time_limit(bool enforced) { enforced_ = enforced; }

  // Runs work(0), work(1), ... at once on up to this many threads, and rethrows any exception.
  // No thread outlives the call, so the process is safe to fork.
  void run_workers(int threads, const std::function<void(int)>& work);

  // Runs task(index, worker) for each index below `count`.
  void run_tasks(int count, int threads, const std::function<void(int, int)>& task);

 private:
  using Clock = std::chrono::steady_clock;

  Poll poll_;
  double time_limit_;
  double next_poll_;
  bool enforced_ = true;
  const Clock::time_point start_ = Clock::now();
  const std::thread::id owner_ = std::this_thread::get_id();
  std::atomic<bool> failed_{false};
  std::atomic<double> done_{0};
};

}  // namespace safepolicy

#endif
