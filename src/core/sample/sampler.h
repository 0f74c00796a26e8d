// A Sampler is prepared once per training set, giving a PreparedSampler. Each
// draw from that selects a parent row for every output row, and may synthesize
// its numeric values. All other attributes are the parent's. Sampler and
// PreparedSampler are immutable, and so thread-safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "base/parallel.h"
#include "base/random.h"
#include "base/settings.h"
#include "data/subset.h"

namespace rosebud {

using Flags = Buffer<std::uint8_t>;

// A lazily written sample, so that the caller can choose the output buffers.
// Its PreparedSampler must outlive it.
struct Draw {
  using NumericWriter = std::function<void(const RowIndices& parents,
                                           const ColumnWriters& out, Runner&)>;

  RowIndices parents;
  Buffer<double> weights{};  // empty for equal weights
  // Fills every row of each numeric column. Unset if the rows are copies.
  NumericWriter write_numeric{};
  // Flags the rows with synthetic values. Unset for pooled draws.
  std::function<Flags(const RowIndices& parents)> mark_synthetic{};

  [[nodiscard]] Flags get_synthetic_flags() const {
    return write_numeric ? mark_synthetic(parents) : Flags(parents.size(), 0);
  }

  // Writes the sample as a table, for a learner or another sampler.
  [[nodiscard]] Subset materialize(const Table& source, Runner& runner) const;
};

class PreparedSampler {
 public:
  virtual ~PreparedSampler() = default;

  // The parents are ascending and include every class.
  [[nodiscard]] virtual Draw draw(Key key, Runner& runner) const = 0;
  // Draws one child per element of `parents`, for learners that select parents.
  [[nodiscard]] virtual Draw draw_children(RowIndices parents, Key key,
                                           Runner& runner) const;

  // One sample of the size of `draw_count` draws, with lower variance than a
  // single draw. The default concatenates the draws. With `draw_count` 0 it is
  // draw(key). `source` is the table that this was prepared on.
  [[nodiscard]] virtual Draw draw_pooled(const Table& source,
                                         std::size_t draw_count, Key key,
                                         Runner& runner) const;
};

using PreparedSamplerPtr = std::unique_ptr<const PreparedSampler>;

class Sampler {
 public:
  using Prepare = std::function<PreparedSamplerPtr(const Table&, Key, Runner&)>;
  using Check = std::function<void(const ClassCounts&)>;

  // `check` throws for class counts that the method does not support. It may
  // assume that no class is empty.
  Sampler(Check check, Prepare prepare)
      : check_(std::move(check)), prepare_(std::move(prepare)) {}

  // Throws an InputError unless classes of these sizes can be sampled.
  void check(const ClassCounts& counts) const;

  // `table` and this sampler must outlive the result.
  [[nodiscard]] PreparedSamplerPtr prepare(const Table& table, Key key,
                                           Runner& runner) const;

  // Whether two draws from one prepared sampler can differ.
  [[nodiscard]] bool is_random() const { return is_random_; }
  void mark_random() { is_random_ = true; }

 private:
  bool is_random_ = false;
  Check check_;  // may be unset
  Prepare prepare_;
};

using SamplerPtr = std::unique_ptr<const Sampler>;

// Subkey indices of a draw's key.
enum DrawStream { kParentStream, kValueStream, kPoolStream, kChainStream };

void copy_numeric_columns(const Table& table, const ColumnWriters& out,
                          Runner& runner);

// Returns a draw that copies `parents` with their existing weights.
Draw make_copy_draw(const Table& table, RowIndices parents);

// Returns a PreparedSampler that always gives the same draw.
PreparedSamplerPtr make_fixed_sampler(Draw draw);
PreparedSamplerPtr make_fixed_sampler(const Table& table, RowIndices parents);

}  // namespace rosebud
