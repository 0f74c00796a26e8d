// Replaces src/core/base/parallel.cpp to estimate the speedup on more cores
// than the machine has. Every job runs on the calling thread and is timed. Each
// outermost loop is then replayed on simulated threads, and appends a line to
// the file at $ROSEBUD_TRACE. inst/bench/threads.R builds the package with this
// file.
#include "base/parallel.h"

#include <cstdlib>
#include <fstream>
#include <utility>

#include "replay.h"

namespace rosebud {
namespace {

struct ActiveLoop {
  const std::atomic<std::size_t>& next;
  std::size_t last_seen_index = 0;
  trace::Step loop{};
};

std::list<ActiveLoop> active_loops;  // outermost first

// Returns the seconds elapsed since the previous call.
double restart_timer() {
  using Clock = std::chrono::steady_clock;
  static Clock::time_point start_time;
  const Clock::time_point now = Clock::now();
  return std::chrono::duration<double>(now - std::exchange(start_time, now))
      .count();
}

void add_step(trace::Step step) {
  if (active_loops.empty() || active_loops.back().loop.jobs.empty()) return;
  active_loops.back().loop.jobs.back().push_back(std::move(step));
}

double time_thread_startup(std::size_t thread_count) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::thread> threads(thread_count);
  for (std::thread& thread : threads) thread = std::thread([] {});
  const std::chrono::duration<double> elapsed =
      std::chrono::steady_clock::now() - start;
  for (std::thread& thread : threads) thread.join();
  return elapsed.count();
}

// Appends six times, in seconds: the duration of `loop` on 1, 2 and 16 threads,
// including thread startup; its duration on 256 threads, excluding startup; the
// serial portion of that duration; and the overhead of this function.
void write_report(const trace::Step& loop) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is only one thread.
  std::ofstream file(std::getenv("ROSEBUD_TRACE"), std::ios::app);
  for (const std::size_t thread_count : {1, 2, 16}) {
    const trace::Replay replay(loop, thread_count);
    file << replay.seconds() +
                time_thread_startup(replay.used_thread_count() - 1)
         << ' ';
  }
  const trace::Replay unlimited_replay(loop, 256);
  file << unlimited_replay.seconds() << ' ' << unlimited_replay.serial_seconds()
       << ' ' << restart_timer() << '\n';
}

}  // namespace

Runner::Runner(std::size_t threads, Poll poll)
    : threads_(threads), poll_(std::move(poll)) {}

// A parallel loop calls this before each job.
void Runner::checkpoint() {
  if (active_loops.empty() ||
      active_loops.back().last_seen_index == active_loops.back().next)
    return;
  add_step({restart_timer()});
  active_loops.back().last_seen_index = active_loops.back().next;
  active_loops.back().loop.jobs.emplace_back();
}

void Runner::run_parallel(Loop loop) {
  add_step({restart_timer()});
  active_loops.push_back({loop.next});
  const std::size_t open_loop_increment = loop.count > 1 ? 1 : 0;
  open_loops_ += open_loop_increment;
  loop.run_pending_jobs();
  open_loops_ -= open_loop_increment;
  add_step({restart_timer()});
  trace::Step finished_loop = std::move(active_loops.back().loop);
  active_loops.pop_back();
  if (active_loops.empty()) write_report(finished_loop);
  add_step(std::move(finished_loop));
}

}  // namespace rosebud
