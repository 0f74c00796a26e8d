#pragma once

#include "base/values.h"

namespace rosebud {

// Training and test row indices. Both are ascending, unless user-supplied.
struct Split {
  RowIndices train;
  RowIndices test;
};

}  // namespace rosebud
