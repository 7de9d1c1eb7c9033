#include "common/monitor.h"

#include <algorithm>
#include <exception>
#include <future>
#include <system_error>
#include <utility>
#include <vector>

namespace safepolicy {
namespace {
constexpr double kPollSeconds = 0.1;
constexpr int kMostThreads = 256;
}  // namespace

Monitor::Monitor(Poll poll, double time_limit)
    : poll_(std::move(poll)), time_limit_(time_limit), next_poll_(kPollSeconds) {}

void Monitor::check() {
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  if (failed_ || (enforced_ && elapsed > time_limit_)) throw Stopped{};
  if (std::this_thread::get_id() != owner_ || elapsed < next_poll_) return;
  next_poll_ = elapsed + kPollSeconds;
  poll_(std::min(done_.load(), 1.0));
}

void Monitor::advance(double share) {
  double done = done_;
  while (!done_.compare_exchange_weak(done, done + share)) {
  }
}

void Monitor::run_workers(int threads, const std::function<void(int)>& work) {
  threads = std::min(threads, kMostThreads);
  if (threads <= 1) return work(0);
  std::vector<std::exception_ptr> failures(threads);
  const auto guarded = [&](int worker, const auto& action) {
    try {
      action();
    } catch (const Stopped&) {
      failed_ = true;
    } catch (...) {
      failures[worker] = std::current_exception();
      failed_ = true;
    }
  };
  std::vector<std::future<void>> others;
  others.reserve(threads);
  guarded(0, [&] {
    try {
      for (int worker = 1; worker < threads; ++worker) {
        others.push_back(std::async(std::launch::async,
                                    [&, worker] { guarded(worker, [&] { work(worker); }); }));
      }
    } catch (const std::system_error&) {
      threads = static_cast<int>(others.size()) + 1;  // The system allows no more.
    }
    work(0);
    for (const auto& other : others) {
      while (other.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) check();
    }
  });
  for (const auto& other : others) other.wait();
  if (!failed_.exchange(false)) return;
  // This thread's failure comes first: it may be an interrupt, which must not be lost.
  for (int worker = 0; worker < threads; ++worker) {
    if (failures[worker]) std::rethrow_exception(failures[worker]);
  }
  throw Stopped{};
}

void Monitor::run_tasks(int count, int threads, const std::function<void(int, int)>& task) {
  std::atomic<int> next{0};
  run_workers(std::min(threads, count), [&](int worker) {
    for (int index = next++; index < count; index = next++) {
      check();
      task(index, worker);
    }
  });
}

}  // namespace safepolicy
