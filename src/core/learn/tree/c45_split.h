#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/sorting.h"
#include "learn/tree/c45.h"

namespace rosebud::c45 {

// The cases at a node that has not been split yet.
struct NodeCases {
  std::size_t node = 0;
  Cases cases;
  // For each non-nominal column: the cases with an observed value, sorted by
  // it. Here RankedRow::row is an index into `cases`.
  std::vector<Buffer<RankedRow>> orders;
};

struct SplitTest {
  std::size_t column = 0;
  double gain = 0;  // in bits per case
  double ratio = 0;
  std::size_t left_count = 0;  // for a threshold: the cases below it
};

// The test of highest gain ratio among those of at least average gain.
std::optional<SplitTest> choose_split_test(const Table& table,
                                           const NodeCases& node_cases,
                                           Weights weights, double min_cases,
                                           Runner& runner);

}  // namespace rosebud::c45
