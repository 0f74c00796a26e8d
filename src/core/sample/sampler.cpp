#include "sample/sampler.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.h"

namespace rosebud {
namespace {

class FixedSampler : public PreparedSampler {
 public:
  explicit FixedSampler(Draw draw) : draw_(std::move(draw)) {}

  Draw draw(Key /*key*/, Runner& /*runner*/) const override { return draw_; }

 private:
  Draw draw_;
};

void write_concatenated(const Table& source, const std::vector<Draw>& draws,
                        ColumnWriters out, Runner& runner) {
  for (const Draw& draw : draws) {
    if (draw.write_numeric) {
      draw.write_numeric(draw.parents, out, runner);
    } else {
      copy_numeric_columns(Subset(source, draw.parents).table(), out, runner);
    }
    for (ColumnWriter& writer : out)
      writer = writer.offset_by(draw.parents.size());
  }
}

}  // namespace

Subset Draw::materialize(const Table& source, Runner& runner) const {
  Subset sample(source, parents);
  sample.set_weights(weights);
  if (write_numeric)
    write_numeric(parents, sample.allocate_numeric_columns(), runner);
  return sample;
}

Draw PreparedSampler::draw_children(RowIndices parents, Key /*key*/,
                                    Runner& /*runner*/) const {
  return {std::move(parents)};
}

// In a chain, only some draws may have weights or synthetic values.
Draw PreparedSampler::draw_pooled(const Table& source, std::size_t draw_count,
                                  Key key, Runner& runner) const {
  if (draw_count <= 1) return draw(key, runner);
  Draw pooled;
  std::vector<Draw> draws;
  bool has_weights = false;
  bool has_synthetic_values = false;
  for (std::size_t i = 0; i < draw_count; ++i) {
    const Draw& current_draw = draws.emplace_back(
        draw(i == 0 ? key : key.child(kPoolStream).child(i), runner));
    pooled.parents.insert(pooled.parents.end(), current_draw.parents.begin(),
                          current_draw.parents.end());
    pooled.weights.insert(pooled.weights.end(), current_draw.weights.begin(),
                          current_draw.weights.end());
    pooled.weights.resize(pooled.parents.size(), 1);
    has_weights = has_weights || !current_draw.weights.empty();
    has_synthetic_values = has_synthetic_values || current_draw.write_numeric;
  }
  if (!has_weights) pooled.weights = {};
  if (has_synthetic_values) {
    pooled.write_numeric = [&source, draws = std::move(draws)](
                               const RowIndices&, const ColumnWriters& out,
                               Runner& inner_runner) {
      write_concatenated(source, draws, out, inner_runner);
    };
  }
  return pooled;
}

void copy_numeric_columns(const Table& table, const ColumnWriters& out,
                          Runner& runner) {
  const std::vector<Column> columns = table.numeric_columns();
  runner.for_each(out.size(), out.size() * table.row_count, [&](std::size_t j) {
    for (std::size_t i = 0; i < table.row_count; ++i)
      out[j].set(i, columns[j][i]);
  });
}

void Sampler::check(const ClassCounts& counts) const {
  if (*std::min_element(counts.begin(), counts.end()) == 0) {
    throw InputError(std::string("Training needs ") +
                     (counts.size() == 2 ? "both classes" : "every class") +
                     ", but was given " + format_class_counts(counts) + ".");
  }
  if (check_) check_(counts);
}

PreparedSamplerPtr Sampler::prepare(const Table& table, Key key,
                                    Runner& runner) const {
  check(table.class_counts());
  return prepare_(table, key, runner);
}

Draw make_copy_draw(const Table& table, RowIndices parents) {
  Buffer<double> weights = gather_rows(table.weights, parents);
  return {std::move(parents), std::move(weights)};
}

PreparedSamplerPtr make_fixed_sampler(Draw draw) {
  return std::make_unique<FixedSampler>(std::move(draw));
}

PreparedSamplerPtr make_fixed_sampler(const Table& table, RowIndices parents) {
  return make_fixed_sampler(make_copy_draw(table, std::move(parents)));
}

}  // namespace rosebud
