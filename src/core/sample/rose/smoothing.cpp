#include "sample/rose/smoothing.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/simd.h"

namespace rosebud {
namespace {

// Small enough that a block's noise stays in cache while it is mixed.
constexpr std::size_t kBlockRows = 2048;

// The output rows of one class in one block, with scratch buffers.
struct Batch {
  RowIndices output_indices = RowIndices(kBlockRows);
  RowIndices parents = RowIndices(kBlockRows);
  std::size_t count = 0;
  Buffer<double> noise = Buffer<double>(kBlockRows);
  Buffer<double> sources;
  Buffer<double> weights;

  void collect_rows(Label label, const Label* labels,
                    const RowIndices& all_parents, Range block) {
    std::size_t match_count = 0;
    for (std::size_t i = block.begin; i < block.end; ++i) {
      output_indices[match_count] = static_cast<RowIndex>(i);
      parents[match_count] = all_parents[i];
      match_count += labels[all_parents[i]] == label ? 1 : 0;
    }
    count = match_count;
  }
};

void draw_noise(Kernel kernel, Random& random, double* out, std::size_t count) {
  if (kernel == Kernel::kGaussian) {
    random.fill_normal(out, count);
  } else {
    random.fill_epanechnikov(out, count);
  }
}

void write_batch(const Smoothing& smoothing, const ClassNoise& noise,
                 Random& random, Batch& batch, const ColumnWriters& out,
                 Runner& runner) {
  const Mixing& mixing = noise.mixing;
  const std::size_t length = simd::padded_length(batch.count);
  batch.weights.resize(mixing.source_count);
  batch.sources.resize(mixing.source_count * length);
  draw_noise(smoothing.kernel, random, batch.sources.data(),
             batch.sources.size());

  for (std::size_t j = 0; j < out.size(); ++j) {
    if (j % 64 == 63) runner.checkpoint();
    if (noise.columns[j].noise_scale == 0) {
      const Column source = smoothing.scale.columns()[j];
      for (std::size_t i = 0; i < batch.count; ++i) {
        out[j].set(batch.output_indices[i], source[batch.parents[i]]);
      }
      continue;
    }
    if (mixing.source_count == 0) {
      draw_noise(smoothing.kernel, random, batch.noise.data(), batch.count);
    } else {
      const std::size_t source_count = mixing.weights(j, batch.weights.data());
      simd::combine_linearly({batch.sources.data(), source_count, length},
                             batch.weights.data(), batch.noise.data());
    }
    smoothing.scale.write(j, noise.columns[j],
                          {batch.output_indices.data(), batch.parents.data(),
                           batch.noise.data(), batch.count},
                          out[j]);
  }
}

void write_noisy_rows(const Smoothing& smoothing, const RowIndices& parents,
                      Key key, const ColumnWriters& out, Runner& runner) {
  // Large chunks make it rare for two threads to fault on the same page.
  const Blocks blocks(parents.size(), kBlockRows);
  const Blocks chunks = runner.make_chunks(blocks.count());
  runner.for_each_with<Batch>(
      chunks.count(), 4 * parents.size() * out.size(),
      [&](std::size_t c, Batch& batch) {
        for (std::size_t b = chunks[c].begin; b < chunks[c].end; ++b) {
          runner.checkpoint();
          Random random(key.child(b));
          for (std::size_t label = 0; label < smoothing.noise.size(); ++label) {
            batch.collect_rows(label, smoothing.labels, parents, blocks[b]);
            if (batch.count == 0) continue;
            write_batch(smoothing, smoothing.noise[label], random, batch, out,
                        runner);
          }
        }
      });
}

}  // namespace

Draw Smoothing::add_noise(Draw draw, Key key) const {
  draw.write_numeric = [this, key](const RowIndices& parents,
                                   const ColumnWriters& out, Runner& runner) {
    write_noisy_rows(*this, parents, key, out, runner);
  };
  draw.mark_synthetic = [this](const RowIndices& parents) {
    Flags has_noise;
    for (const ClassNoise& class_noise : noise) {
      has_noise.push_back(
          std::any_of(
              class_noise.columns.begin(), class_noise.columns.end(),
              [](const ColumnNoise& column) { return column.noise_scale > 0; })
              ? 1
              : 0);
    }
    Flags is_synthetic = gather_rows(labels, parents);
    for (std::uint8_t& flag : is_synthetic) flag = has_noise[flag];
    return is_synthetic;
  };
  return scale.structure().constrain_draw(std::move(draw));
}

}  // namespace rosebud
