#include "learn/linear/profile.h"

#include <cmath>

namespace rosebud {
namespace {

// The spacing and extent of the points, in units of the signed root.
constexpr double kFirstRoot = 0.4;
constexpr double kRootStep = 0.8;
constexpr double kMaxRoot = 4;
constexpr std::size_t kMaxPointsPerSide = 12;
constexpr double kTolerance = 1e-7;

// Traces the profile from `optimum` towards higher values if `side` is 1, or
// lower values if it is -1.
std::vector<ProfilePoint> trace_side(const PenalizedLikelihood& likelihood,
                                     const PenalizedLikelihood::Point& optimum,
                                     const Vector& contrast, double side) {
  std::vector<ProfilePoint> points;
  PenalizedLikelihood::Point current = optimum;
  Vector direction = optimum.factor.solve(contrast);
  ProfilePoint previous{contrast.dot(optimum.beta), 0,
                        1 / std::sqrt(contrast.dot(direction))};
  while (points.size() < kMaxPointsPerSide) {
    const double step =
        (points.empty() ? kFirstRoot : kRootStep) / previous.slope;
    const double distance_to_zero = -side * previous.value;
    const bool zero_is_ahead = distance_to_zero > step / 10;
    const bool exceeds_max_root = side * previous.signed_root > kMaxRoot;
    if (exceeds_max_root && !zero_is_ahead) break;
    const double value =
        zero_is_ahead && (exceeds_max_root || distance_to_zero < 1.5 * step)
            ? 0
            : previous.value + side * step;
    const Vector start = current.beta + direction * ((value - previous.value) /
                                                     contrast.dot(direction));
    current = likelihood.maximize(likelihood.evaluate_at(start), kTolerance,
                                  &contrast);
    direction = current.factor.solve(contrast);
    const double root = side * std::sqrt(current.deviance - optimum.deviance);
    const double score =
        direction.dot(current.gradient) / direction.dot(contrast);
    const ProfilePoint next{value, root, -score / root};
    if (!(side * next.signed_root > side * previous.signed_root &&
          next.slope > 0) ||
        current.factor.redundant_terms() != optimum.factor.redundant_terms())
      break;
    points.push_back(next);
    previous = next;
  }
  return points;
}

}  // namespace

std::vector<ProfilePoint> compute_profile(
    const PenalizedLikelihood& likelihood,
    const PenalizedLikelihood::Point& optimum, const Vector& contrast) {
  std::vector<ProfilePoint> points;
  for (const double side : {-1.0, 1.0}) {
    const std::vector<ProfilePoint> side_points =
        trace_side(likelihood, optimum, contrast, side);
    if (side_points.empty()) return {};
    points.insert(points.end(), side_points.begin(), side_points.end());
  }
  return points;
}

double estimate_profile_cost(const Design& design, const Table& table) {
  constexpr double kPassesPerProfile = 50;
  const auto dense_term_count = static_cast<double>(design.dense_term_count());
  const auto solved_term_count =
      static_cast<double>(design.solved_term_count());
  double factor_count = 0;
  for (const Column& column : table.columns)
    factor_count += column.field.is_numeric() ? 0 : 1;
  const double cost_per_row = 20 + dense_term_count * dense_term_count / 8 +
                              factor_count * (dense_term_count + factor_count);
  return kPassesPerProfile *
         (static_cast<double>(table.row_count) * cost_per_row +
          solved_term_count * solved_term_count * solved_term_count / 4);
}

}  // namespace rosebud
