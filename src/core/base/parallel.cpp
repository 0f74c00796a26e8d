#include "base/parallel.h"

#include <iterator>
#include <utility>

namespace rosebud {
namespace {

// Unwinds a job after another has failed. Never escapes the outermost loop.
struct Cancelled : std::exception {};

}  // namespace

Runner::Runner(std::size_t thread_count, Poll poll)
    : threads_(thread_count), poll_(std::move(poll)) {}

void Runner::checkpoint() {
  if (is_stopping_) throw Cancelled();
  if (std::this_thread::get_id() == owner_thread_ &&
      Clock::now() >= next_poll_) {
    poll_(static_cast<double>(ticks_done_) / kTicksPerStep);
    next_poll_ = Clock::now() + kPollInterval;
  }
}

void Runner::run_guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    if (!is_stopping_.exchange(true))
      first_exception_ = std::current_exception();
  }
}

// Runs jobs of the oldest loop, at or after `first`, that has pending jobs.
// Returns false if there is none or the runner is stopping.
bool Runner::run_pending_jobs(std::list<Loop*>::iterator first,
                              std::unique_lock<std::mutex>& lock) {
  const auto pending = std::find_if(first, loops_.end(), [](const Loop* loop) {
    return loop->next < loop->count;
  });
  if (pending == loops_.end() || is_stopping_) return false;
  Loop& loop = **pending;
  ++loop.worker_count;
  lock.unlock();
  run_guarded(loop.run_pending_jobs);
  lock.lock();
  --loop.worker_count;
  state_changed_.notify_all();
  return true;
}

void Runner::start_threads(std::size_t required_count) {
  for (; idle_count_ < required_count && workers_.size() + 1 < threads_;
       ++idle_count_) {
    workers_.emplace_back([this] {
      std::unique_lock<std::mutex> lock(mutex_);
      while (!loops_.empty()) {
        --idle_count_;
        const bool has_run_jobs = run_pending_jobs(loops_.begin(), lock);
        ++idle_count_;
        if (!has_run_jobs) state_changed_.wait(lock);
      }
    });
  }
}

void Runner::stop_threads() {
  state_changed_.notify_all();
  for (std::thread& thread : workers_) thread.join();
  workers_.clear();
  idle_count_ = 0;
  if (is_stopping_.exchange(false)) std::rethrow_exception(first_exception_);
}

void Runner::run_parallel(Loop loop) {
  std::unique_lock<std::mutex> lock(mutex_);
  const bool is_outermost = loops_.empty();
  const std::size_t open_increment = loop.count > 1 ? 1 : 0;
  open_loops_ += open_increment;
  const auto position = loops_.insert(loops_.end(), &loop);
  run_guarded([&] { start_threads(loop.count - 1); });
  lock.unlock();
  state_changed_.notify_all();
  run_guarded(loop.run_pending_jobs);

  // While other threads finish this loop's jobs, run jobs of newer loops only.
  // A job of an older loop could block this thread long after this loop ends.
  lock.lock();
  while (loop.worker_count > 0) {
    if (run_pending_jobs(std::next(position), lock)) continue;
    state_changed_.wait_for(lock, kPollInterval);
    lock.unlock();
    run_guarded([&] { checkpoint(); });
    lock.lock();
  }
  loops_.erase(position);
  open_loops_ -= open_increment;
  lock.unlock();
  if (is_outermost) stop_threads();
  if (is_stopping_) throw Cancelled();
}

}  // namespace rosebud
