// The core's only parallel loop. Nested loops reuse the outermost loop's
// threads, which are joined when it ends, so no thread outlives a call and
// fork() is safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

namespace rosebud {

// A half-open range of indices.
struct Range {
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

// Partitions [0, total) into blocks that do not depend on the thread count, so
// that an in-order sum over the blocks does not either.
class Blocks {
 public:
  Blocks(std::size_t total, std::size_t size) : total_(total), size_(size) {}

  [[nodiscard]] std::size_t count() const {
    return (total_ + size_ - 1) / size_;
  }
  Range operator[](std::size_t index) const {
    return {index * size_, std::min(total_, (index + 1) * size_)};
  }

 private:
  std::size_t total_;
  std::size_t size_;
};

class Runner {
 public:
  // Called about every 50 ms with the number of completed steps, only on the
  // thread that constructed the runner. It cancels the work by throwing.
  using Poll = std::function<void(double)>;

  explicit Runner(
      std::size_t thread_count, Poll poll = [](double) {});

  // Calls job(i, scratch) for each i in [0, count), with one Scratch per
  // thread. `work` estimates the total number of values accessed: below
  // kMinParallelWork the loop runs on the calling thread. The first exception
  // cancels all jobs, and the outermost loop rethrows it.
  template <typename Scratch, typename Job>
  void for_each_with(std::size_t count, std::size_t work, Job job) {
    std::atomic<std::size_t> next{0};
    const bool is_large = work >= kMinParallelWork;
    const auto run_pending_jobs = [&] {
      Scratch scratch;
      for (std::size_t i = next++; i < count; i = next++) {
        if (is_large) checkpoint();
        job(i, scratch);
      }
    };
    // A single outermost job also uses run_parallel(), so that its nested loops
    // start threads only once.
    if (is_large && threads_ > 1 && count > (open_loops_ > 0 ? 1 : 0)) {
      run_parallel({run_pending_jobs, next, count});
    } else {
      run_pending_jobs();
    }
  }

  template <typename Job>
  void for_each(std::size_t count, std::size_t work, Job job) {
    struct NoScratch {};
    for_each_with<NoScratch>(count, work,
                             [&](std::size_t i, NoScratch&) { job(i); });
  }

  // Calls consume(i, produce(i)) in order of i. `produce` runs in parallel, in
  // batches, so that memory does not grow with `count`: at most `max_buffered`
  // results are stored per thread.
  template <typename Produce, typename Consume>
  void map_in_order(std::size_t count, std::size_t work_per_job,
                    Produce produce, Consume consume,
                    std::size_t max_buffered = 32) {
    const Blocks batches(count,
                         (open_loops_ > 0 ? 1 : max_buffered) * threads_);
    for (std::size_t b = 0; b < batches.count(); ++b) {
      const Range batch = batches[b];
      std::vector<decltype(produce(0))> results(batch.size());
      for_each(results.size(), results.size() * work_per_job,
               [&](std::size_t i) { results[i] = produce(batch.begin + i); });
      for (std::size_t i = 0; i < results.size(); ++i)
        consume(batch.begin + i, results[i]);
      checkpoint();
    }
  }

  // Partitions [0, total) into a few large chunks per thread. Only for work
  // whose result does not depend on the chunk boundaries.
  [[nodiscard]] Blocks make_chunks(std::size_t total) const {
    return {total, 1 + total / (kChunksPerThread * threads_)};
  }

  // Throws if the work should stop. Long jobs call it every few milliseconds.
  void checkpoint();

  // For per-row loops, where a checkpoint() per iteration is too expensive.
  void checkpoint_periodically(std::size_t iteration) {
    if (iteration % kCheckpointPeriod == kCheckpointPeriod - 1) checkpoint();
  }

  // Adds `steps`, which may be fractional, to the progress bar.
  void advance_progress(double steps = 1) {
    ticks_done_ += static_cast<std::size_t>(steps * kTicksPerStep);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr double kTicksPerStep = 1024;
  static constexpr std::size_t kCheckpointPeriod = 65536;
  static constexpr std::size_t kChunksPerThread = 4;
  static constexpr std::size_t kMinParallelWork = 50000;
  static constexpr std::chrono::milliseconds kPollInterval{50};

  struct Loop {
    std::function<void()> run_pending_jobs;
    const std::atomic<std::size_t>& next;
    std::size_t count;
    std::size_t worker_count = 0;  // other threads running its jobs
  };

  void run_parallel(Loop loop);
  void start_threads(std::size_t required_count);
  void stop_threads();
  bool run_pending_jobs(std::list<Loop*>::iterator first,
                        std::unique_lock<std::mutex>& lock);
  void run_guarded(const std::function<void()>& action);

  std::size_t threads_;
  Poll poll_;
  std::thread::id owner_thread_ = std::this_thread::get_id();
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::atomic<bool> is_stopping_{false};
  std::atomic<std::size_t> ticks_done_{0};
  std::atomic<std::size_t> open_loops_{0};  // loops with count > 1
  std::exception_ptr first_exception_;      // set with is_stopping_

  std::mutex mutex_;  // guards the members below and Loop::worker_count
  std::condition_variable state_changed_;
  std::list<Loop*> loops_;  // oldest first
  std::vector<std::thread> workers_;
  std::size_t idle_count_ = 0;
};

}  // namespace rosebud
