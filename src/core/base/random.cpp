#include "base/random.h"

#include <algorithm>
#include <cmath>

namespace rosebud {
namespace {

double gaussian_density(double x) { return std::exp(-0.5 * x * x); }

// Marsaglia and Tsang's ziggurat: layers of equal area cover the unnormalized
// Gaussian density. Layer i extends to edge[i], and lies entirely under the
// density up to edge[i + 1]. Layer 0 includes the tail.
struct Ziggurat {
  static constexpr std::size_t kLayerCount = 256;
  static constexpr double kTailStart = 3.6541528853610088;
  static constexpr double kLayerArea = 4.928673233974658e-3;

  Ziggurat() {
    edge[0] = kLayerArea / gaussian_density(kTailStart);
    edge[1] = kTailStart;
    for (std::size_t i = 2; i < kLayerCount; ++i) {
      edge[i] = std::sqrt(-2 * std::log(kLayerArea / edge[i - 1] +
                                        gaussian_density(edge[i - 1])));
    }
    std::transform(edge.begin(), edge.end(), height.begin(), gaussian_density);
    std::transform(edge.begin(), edge.end(), unit.begin(),
                   [](double half_width) { return half_width * 0x1p-31; });
  }

  std::array<double, kLayerCount + 1> edge{};
  std::array<double, kLayerCount + 1> height{};
  std::array<double, kLayerCount + 1> unit{};
};

const Ziggurat kZiggurat;

// A point in a random layer: 8 bits select the layer, and 24 the abscissa.
struct Point {
  std::size_t layer;
  double x;

  explicit Point(std::uint64_t bits)
      : layer(bits % Ziggurat::kLayerCount),
        x((static_cast<std::int32_t>(bits & 0xffffff00) + 128) *
          kZiggurat.unit[layer]) {}
  [[nodiscard]] bool is_in_inner_rectangle() const {
    return std::abs(x) < kZiggurat.edge[layer + 1];
  }
};

double draw_tail(Random& random) {
  while (true) {
    const double excess = -std::log(random.uniform()) / Ziggurat::kTailStart;
    if (-2 * std::log(random.uniform()) > excess * excess) {
      return Ziggurat::kTailStart + excess;
    }
  }
}

// The slow path, for the 1 in 70 draws outside their layer's inner rectangle.
[[gnu::noinline]] double draw_by_rejection(Point point, Random& random) {
  for (; !point.is_in_inner_rectangle(); point = Point(random.next_bits())) {
    if (point.layer == 0) return std::copysign(draw_tail(random), point.x);
    const double low = kZiggurat.height[point.layer];
    const double high = kZiggurat.height[point.layer + 1];
    if (low + random.uniform() * (high - low) < gaussian_density(point.x))
      break;
  }
  return point.x;
}

}  // namespace

std::size_t Random::binomial(std::size_t trial_count, double probability) {
  std::size_t successes = 0;
  for (std::size_t i = 0; i < trial_count; ++i) {
    successes += uniform() < probability ? 1 : 0;
  }
  return successes;
}

void Random::fill_normal(double* out, std::size_t count) {
  // The fast path uses a local generator, whose state can stay in registers.
  Random local_random{Key(next_bits())};
  const auto draw_normal = [this](std::uint64_t bits) {
    const Point point(bits);
    return point.is_in_inner_rectangle() ? point.x
                                         : draw_by_rejection(point, *this);
  };
  for (std::size_t i = 1; i < count; i += 2) {
    const std::uint64_t bit_pair = local_random.next_bits();
    out[i - 1] = draw_normal(bit_pair);
    out[i] = draw_normal(bit_pair >> 32);
  }
  if (count % 2 == 1) out[count - 1] = draw_normal(local_random.next_bits());
}

void Random::fill_epanechnikov(double* out, std::size_t count) {
  // The median of three uniforms has the kernel's parabolic density.
  const double half_width = std::sqrt(5.0);
  for (std::size_t i = 0; i < count; ++i) {
    const double a = uniform();
    const double b = uniform();
    const double median = std::clamp(uniform(), std::min(a, b), std::max(a, b));
    out[i] = (2 * median - 1) * half_width;
  }
}

}  // namespace rosebud
