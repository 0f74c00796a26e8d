// The tree model of both CART and C4.5. All traversals are iterative, so a deep
// tree cannot overflow the stack.
#pragma once

#include "learn/model.h"

namespace rosebud {

// `nodes` may include nodes that pruning has made unreachable.
ModelPtr make_tree_model(Nodes nodes);

}  // namespace rosebud
