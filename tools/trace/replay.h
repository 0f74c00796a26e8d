// A discrete-event simulation of the scheduler in base/parallel.cpp, which
// replays timed loops on any number of threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <list>
#include <optional>
#include <vector>

namespace rosebud::trace {

// Serial work that takes `seconds`, or a nested loop if `jobs` is not empty.
struct Step {
  double seconds = 0;
  std::vector<std::vector<Step>> jobs{};
};
using Job = std::vector<Step>;

class Replay {
 public:
  Replay(const Step& loop, std::size_t thread_count) : threads_(thread_count) {
    open_loop(loop, threads_[0]);
    while (!loops_.empty()) {
      while (start_steps()) {
      }
      finish_earliest_step();
    }
  }

  [[nodiscard]] double seconds() const { return now_; }
  [[nodiscard]] double serial_seconds() const { return serial_seconds_; }
  [[nodiscard]] std::size_t used_thread_count() const {
    return used_thread_count_;
  }

 private:
  struct Loop {
    const std::vector<Job>& jobs;
    std::size_t next_job_index = 0;
    std::size_t worker_count = 0;  // excluding the owner
  };
  using LoopIterator = std::list<Loop>::iterator;

  // A thread's execution state within one loop.
  struct Frame {
    LoopIterator loop;
    bool is_owner;
    const Job* job = nullptr;
    std::size_t step_index = 0;
  };

  struct Thread {
    std::vector<Frame> frames;
    std::optional<double> busy_until;
  };

  void open_loop(const Step& loop, Thread& thread) {
    thread.frames.push_back({loops_.insert(loops_.end(), {loop.jobs}), true});
  }

  bool try_join_loop(LoopIterator first, Thread& thread) {
    const auto pending_loop =
        std::find_if(first, loops_.end(), [](const Loop& loop) {
          return loop.next_job_index < loop.jobs.size();
        });
    if (pending_loop == loops_.end()) return false;
    ++pending_loop->worker_count;
    thread.frames.push_back({pending_loop, false});
    return true;
  }

  // Returns false if the thread must wait.
  bool try_advance(Thread& thread) {
    if (thread.frames.empty()) return try_join_loop(loops_.begin(), thread);
    Frame& frame = thread.frames.back();
    Loop& loop = *frame.loop;
    if (frame.job != nullptr && frame.step_index < frame.job->size()) {
      const Step& step = (*frame.job)[frame.step_index++];
      if (step.jobs.empty()) {
        thread.busy_until = now_ + step.seconds;
      } else {
        open_loop(step, thread);
      }
    } else if (loop.next_job_index < loop.jobs.size()) {
      frame.job = &loop.jobs[loop.next_job_index++];
      frame.step_index = 0;
    } else if (!frame.is_owner) {
      --loop.worker_count;
      thread.frames.pop_back();
    } else if (loop.worker_count == 0) {
      loops_.erase(frame.loop);
      thread.frames.pop_back();
    } else {
      return try_join_loop(std::next(frame.loop), thread);
    }
    return true;
  }

  // Returns whether any thread advanced.
  bool start_steps() {
    bool has_advanced = false;
    for (std::size_t i = 0; i < threads_.size(); ++i) {
      while (!threads_[i].busy_until && try_advance(threads_[i])) {
        has_advanced = true;
        used_thread_count_ = std::max(used_thread_count_, i + 1);
      }
    }
    return has_advanced;
  }

  void finish_earliest_step() {
    Thread* earliest = nullptr;
    std::size_t busy_count = 0;
    for (Thread& thread : threads_) {
      if (!thread.busy_until) continue;
      if (busy_count++ == 0 || thread.busy_until < earliest->busy_until)
        earliest = &thread;
    }
    if (busy_count == 0) return;
    if (busy_count == 1) serial_seconds_ += *earliest->busy_until - now_;
    now_ = *earliest->busy_until;
    earliest->busy_until.reset();
  }

  std::vector<Thread> threads_;
  std::list<Loop> loops_;  // oldest first
  double now_ = 0;
  double serial_seconds_ = 0;
  std::size_t used_thread_count_ = 1;
};

}  // namespace rosebud::trace
