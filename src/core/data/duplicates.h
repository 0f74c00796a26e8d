#pragma once

#include <cstddef>

#include "base/values.h"

namespace rosebud {

// Returns, in ascending order, every row with a duplicated value, plus about 1
// in 16 of the others as false positives. This hash filter is much faster than
// an exact search.
RowIndices find_duplicate_candidates(const ValueView& values,
                                     std::size_t row_count);

}  // namespace rosebud
