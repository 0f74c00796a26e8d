#include "learn/ensemble/flat_tree.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "base/bytes.h"
#include "base/dispatch.h"

namespace rosebud {
namespace {

// Each byte value broadcast to a full vector. GCC would otherwise fill the
// vector one lane at a time.
using BroadcastTable = std::array<std::array<std::uint8_t, 32>, 256>;
alignas(32) constexpr BroadcastTable kBroadcastTable = [] {
  BroadcastTable table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::uint8_t& lane : table[byte])
      lane = static_cast<std::uint8_t>(byte);
  }
  return table;
}();

// Processes one vector of rows per index I. The leaf indices stay in registers
// across all splits.
template <std::size_t Size, std::size_t... I>
ROSEBUD_INLINE inline void apply_splits(const std::vector<BinSplit>& splits,
                                        const Bins& bins, std::size_t row,
                                        Leaf* out,
                                        std::index_sequence<I...> /*all*/) {
  using Unsigned = typename simd::Bytes<Size>::Unsigned;
  using Signed = typename simd::Bytes<Size>::Signed;
  struct LeafVector {
    Unsigned lanes{};
  };
  std::array<LeafVector, sizeof...(I)> leaves;
  Unsigned new_leaf{};
  for (const BinSplit split : splits) {
    new_leaf += 1;
    // SIMD byte comparison is signed, so both operands are offset by 128.
    Unsigned shift;
    Signed limit;
    Unsigned parent;
    std::memcpy(&shift,
                &kBroadcastTable[static_cast<Bin>(128 - split.first_bin)],
                Size);
    std::memcpy(&limit,
                &kBroadcastTable[static_cast<Bin>(128 + split.bin_count)],
                Size);
    std::memcpy(&parent, &kBroadcastTable[split.leaf], Size);
    const auto apply_split = [&](LeafVector& current,
                                 const Bin* source) ROSEBUD_INLINE {
      Unsigned values;
      std::memcpy(&values, source, Size);
      const Unsigned new_leaves =
          new_leaf &
          reinterpret_cast<Unsigned>(reinterpret_cast<Signed>(values + shift) <
                                     limit) &
          reinterpret_cast<Unsigned>(current.lanes == parent);
      current.lanes = current.lanes > new_leaves ? current.lanes : new_leaves;
    };
    const Bin* const column = bins[split.feature] + row;
    (apply_split(leaves[I], column + I * Size), ...);
  }
  (std::memcpy(out + I * Size, &leaves[I].lanes, Size), ...);
}

Leaf find_leaf(const std::vector<BinSplit>& splits, const Bins& bins,
               std::size_t row) {
  Leaf leaf = 0;
  for (auto split = splits.begin();; ++split) {
    split = std::find_if(split, splits.end(), [=](BinSplit candidate) {
      return candidate.leaf == leaf;
    });
    if (split == splits.end()) return leaf;
    if (split->contains(bins[split->feature][row]))
      leaf = static_cast<Leaf>(split - splits.begin() + 1);
  }
}

}  // namespace

void FlatTree::find_leaves(const Bins& bins, Range rows, Leaf* out) const {
  // The SIMD path costs the same for one row as for a whole tile.
  constexpr std::size_t kMaxScalarRows = 3;
  if (rows.size() <= kMaxScalarRows) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      out[i] = find_leaf(splits, bins, rows.begin + i);
    return;
  }
  simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
    constexpr std::size_t kVectorBytes = sizeof zero;
    constexpr std::size_t kVectorCount = 8;
    static_assert(kVectorCount * kVectorBytes <= Bins::kTileSize);
    for (std::size_t i = 0; i < rows.size(); i += kVectorCount * kVectorBytes) {
      apply_splits<kVectorBytes>(splits, bins, rows.begin + i, out + i,
                                 std::make_index_sequence<kVectorCount>());
    }
  });
}

}  // namespace rosebud
