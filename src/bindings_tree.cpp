#include "bindings_convert.h"
#include "search/tree/search.h"

namespace {

Rcpp::List wrap_tree(const safepolicy::tree::Tree& tree) {
  if (tree.children.empty()) return Rcpp::List::create(Rcpp::Named("action") = tree.action + 1);
  return Rcpp::List::create(Rcpp::Named("split") = safepolicy::wrap_split(tree.split),
                            Rcpp::Named("left") = wrap_tree(tree.children[0]),
                            Rcpp::Named("right") = wrap_tree(tree.children[1]));
}

}  // namespace

// `columns` is a matrix or a list of vectors, and `progress` is called with the share done. A
// search expected to take over `most_seconds` gives only that expectation.
// [[Rcpp::export(rng = false)]]
Rcpp::List search_tree_cpp(SEXP columns, const Rcpp::NumericMatrix& rewards, int depth,
                           int min_leaf, double penalty, double time_limit, double most_seconds,
                           int threads, const Rcpp::Function& progress) {
  namespace tree = safepolicy::tree;
  const tree::Problem problem{safepolicy::as_columns(columns, rewards.nrow()),
                              rewards.begin(),
                              rewards.nrow(),
                              rewards.ncol(),
                              depth,
                              min_leaf,
                              penalty};
  safepolicy::Monitor monitor(safepolicy::poll_with(progress), time_limit);
  try {
    const tree::Result result = tree::search(problem, threads, most_seconds, monitor);
    return Rcpp::List::create(Rcpp::Named("tree") = wrap_tree(result.tree),
                              Rcpp::Named("value") = result.value,
                              Rcpp::Named("exact") = result.exact);
  } catch (const tree::OutOfReach& refusal) {
    return Rcpp::List::create(Rcpp::Named("seconds") = refusal.seconds);
  }
}
