/* A route is the offset of the next node from `first_child`, or -1 to average
   all children by `weight`. `first_edge` and `first_route` index the tree's
   `edges` and `routes` arrays. */
struct node {
  double risk;
  double weight;
  size_t child_count;
  size_t first_child;
  size_t input;
  size_t first_edge;
  size_t edge_count;
  size_t first_route;
  double if_missing;
};

static double evaluate_tree(const struct node* nodes, size_t index,
                            const double* edges, const double* routes,
                            const double* inputs) {
  while (nodes[index].child_count > 0) {
    const struct node* node = &nodes[index];
    const double route = evaluate_steps(
        inputs[node->input], edges + node->first_edge, node->edge_count,
        routes + node->first_route, node->if_missing);
    if (route < 0) {
      double risk = 0;
      for (index = node->first_child;
           index < node->first_child + node->child_count; ++index)
        risk += nodes[index].weight *
                evaluate_tree(nodes, index, edges, routes, inputs);
      return risk;
    }
    index = node->first_child + (size_t)route;
  }
  return nodes[index].risk;
}
