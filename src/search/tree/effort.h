#ifndef SAFEPOLICY_SEARCH_TREE_EFFORT_H
#define SAFEPOLICY_SEARCH_TREE_EFFORT_H

#include "common/monitor.h"

namespace safepolicy::tree {

// How one search may run. Only the outermost has threads, and a share of the progress bar.
struct Effort {
  Monitor& monitor;
  int threads = 1;
  double share = 0;

  // Starting a thread costs as much as about 100,000 simple steps.
  int threads_for(double steps) const { return steps > 1e6 ? threads : 1; }
  void advance(double part) const {
    if (share > 0) monitor.advance(share * part);
  }
};

}  // namespace safepolicy::tree

#endif
