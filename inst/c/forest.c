/* The successor is `next + 1` if bins[input] is in [lower, lower + width), and
   otherwise `next`. A leaf is its own successor. */
struct split {
  uint32_t next;
  uint32_t input;
  uint32_t lower;
  uint32_t width;
};

/* Eight trees of similar depth. Interleaving their branchless traversals hides
   the memory latency of loading each node. */
struct group {
  uint32_t depth;
  uint32_t roots[8];
};

static uint32_t get_next_node(const struct split* splits, uint32_t index,
                              const uint32_t* bins) {
  const struct split* split = &splits[index];
  return split->next +
         ((uint32_t)(bins[split->input] - split->lower) < split->width);
}

static double evaluate_forest(const struct group* groups, size_t group_count,
                              const struct split* splits, const double* scores,
                              const uint32_t* bins) {
  double sum = 0;
  for (; group_count > 0; --group_count, ++groups) {
    const uint32_t* roots = groups->roots;
    uint32_t a = roots[0], b = roots[1], c = roots[2], d = roots[3];
    uint32_t e = roots[4], f = roots[5], g = roots[6], h = roots[7];
    for (uint32_t level = 0; level < groups->depth; ++level) {
      a = get_next_node(splits, a, bins);
      b = get_next_node(splits, b, bins);
      c = get_next_node(splits, c, bins);
      d = get_next_node(splits, d, bins);
      e = get_next_node(splits, e, bins);
      f = get_next_node(splits, f, bins);
      g = get_next_node(splits, g, bins);
      h = get_next_node(splits, h, bins);
    }
    sum += (scores[a] + scores[b]) + (scores[c] + scores[d]) +
           ((scores[e] + scores[f]) + (scores[g] + scores[h]));
  }
  return sum;
}
