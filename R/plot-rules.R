# A policy's rules as a tree. It grows left to right with a row for each leaf, because text is
# wide: sixteen leaves fit down a page, but not across one.

longest_label <- 160
lines_on_page <- 32

plot_rules <- function(policy, evidence = NULL) {
  decisions <- decision_styles(policy)
  decisions <- decisions[match(leaf_decisions(policy$rule), decisions$decision), ]
  decisions$label <- paste0(decisions$name, ": ", format_share(policy$shares))
  caption <- sprintf("Shares are of the study's %s rows.", format_amount(policy$study$rows))
  if (!is.null(evidence)) {
    rules <- evidence$rules[1 + seq_len(nrow(decisions)), ]
    decisions$evidence <- paste0(effect_text(rules), likeness_note(rules, " "))
    about <- attr(evidence$rules, "about")
    caption <- c(
      caption, paste0("On the right: ", describe_rule_effect(about), "."),
      held_out_caption(about), describe_gain_over_arm(evidence, policy)
    )
  }
  policy$specs <- policy_specs(policy)
  draw_tree(policy, decisions, caption, function(caption) policy_labels(policy, caption))
}

#' @rdname search_tree
#' @export
plot.searched_tree <- function(x, ...) {
  x <- upgrade_fit(x)
  decisions <- data.frame(label = tree_leaf_names(x), fill = plot_colours[["light"]], ink = "black")
  draw_tree(x, decisions, NULL, function(caption) plot_labels(tree_headline(x), caption))
}

# `decisions` styles each leaf, and `titles` makes the plot's labels from its caption.
draw_tree <- function(fit, decisions, caption, titles) {
  nodes <- tree_nodes(fit$rule, fit$specs)
  if (any(nchar(nodes$label) > longest_label)) {
    caption <- c(caption, "print() gives the shortened conditions in full.")
  }
  nodes$label <- shorten_text(nodes$label, longest_label)
  nodes <- stack_nodes(nodes)
  widths <- column_widths(nodes)
  nodes <- spread_nodes(nodes, widths)
  # The conditions take the width from 0 to 1, and the decisions what they need beside them.
  beside <- min(0.6, min(longest_decision, max(nchar(decisions$label)) + 2) / sum(widths))
  boxes <- rbind(condition_boxes(nodes), decision_boxes(nodes[nodes$is_leaf, ], decisions, beside))
  if (!is.null(decisions$evidence)) {
    room <- min(0.6, (min(longest_decision, max(nchar(decisions$evidence))) + 2) / sum(widths))
    boxes <- rbind(boxes, evidence_boxes(boxes[boxes$full, ], decisions$evidence, room))
  }
  ggplot2::ggplot() +
    ggplot2::geom_segment(
      column_aes(x = "x", xend = "xend", y = "y", yend = "yend"), tree_links(nodes),
      colour = plot_colours[["line"]], linewidth = 0.35, lineend = "square"
    ) +
    box_layer(boxes) +
    ggplot2::scale_discrete_identity(c("fill", "colour")) +
    ggplot2::scale_x_continuous(NULL, breaks = NULL, expand = c(0.005, 0)) +
    ggplot2::scale_y_continuous(NULL, breaks = NULL, expand = c(0.005, 0)) +
    titles(caption) +
    plot_theme()
}

# A row for each node, parents first: the condition that leads to it, and the leaves under it.
tree_nodes <- function(rule, specs, region = whole_region(), label = "everyone", depth = 0,
                       first = 1) {
  last <- first + length(leaf_decisions(rule)) - 1
  node <- data.frame(label = label, depth = depth, first = first, last = last)
  if (is_leaf(rule)) return(node)
  side <- function(child, holds, first) {
    inside <- narrow_region(region, rule$condition, holds)
    tree_nodes(
      child, specs, inside, step_label(rule$condition, holds, inside, specs), depth + 1, first
    )
  }
  yes <- side(rule$yes, TRUE, first)
  rbind(node, yes, side(rule$no, FALSE, yes$last[1] + 1))
}

# Leaves out the levels, the missing values and the end of a range that earlier conditions settled.
step_label <- function(condition, holds, region, specs) {
  if (!inherits(condition, "split_condition")) return(condition_label(condition, specs, holds))
  range <- region$ranges[[condition$name]]
  if (holds) range$lower <- c(-Inf, 1) else range$upper <- c(Inf, 1)
  range_label(range, specs[[condition$name]])
}

# Rows run down from y = 0. A leaf with a long condition gets up to three, to wrap it into.
stack_nodes <- function(nodes) {
  nodes$is_leaf <- nodes$first == nodes$last
  leaves <- nodes[nodes$is_leaf, ]
  room <- 26 + 16 * (max(nodes$depth) - leaves$depth)
  edges <- -c(0, cumsum(pmin(3, ceiling(nchar(leaves$label, "width") / room))))
  nodes$top <- edges[nodes$first]
  nodes$bottom <- edges[nodes$last + 1]
  nodes$y <- (nodes$top + nodes$bottom) / 2
  nodes
}

# In characters. A label with more rows to wrap into, or later columns to run on into, needs less.
column_widths <- function(nodes) {
  deepest <- max(nodes$depth)
  if (deepest == 0) return(20)
  size <- nchar(nodes$label, "width")
  word <- vapply(strsplit(nodes$label, " ", fixed = TRUE), function(w) max(nchar(w)), numeric(1))
  lines <- (nodes$top - nodes$bottom) * max(1, floor(lines_on_page / -min(nodes$bottom)))
  need <- pmax(word, pmin(size, 14), size / pmin(lines, 4) * 1.15) + 4
  counts <- !nodes$is_leaf | nodes$depth == deepest
  c(0.5, vapply(seq_len(deepest), function(d) max(need[counts & nodes$depth == d]), numeric(1)))
}

# A leaf's condition runs on to its decision.
spread_nodes <- function(nodes, widths) {
  edges <- c(0, cumsum(widths)) / sum(widths)
  nodes$left <- edges[nodes$depth + 1]
  nodes$right <- ifelse(nodes$is_leaf, 1, edges[nodes$depth + 2])
  nodes
}

tree_links <- function(nodes) {
  parents <- vapply(seq_len(nrow(nodes)), function(index) {
    max(1L, which(nodes$depth[seq_len(index)] < nodes$depth[index]))
  }, integer(1))
  data.frame(
    x = nodes$left, xend = c(nodes$right, nodes$left), y = nodes$y,
    yend = c(nodes$y, nodes$y[parents])
  )
}

condition_boxes <- function(nodes) {
  if (nrow(nodes) > 1) nodes <- nodes[-1, ]
  data.frame(
    xmin = nodes$left + 0.01, xmax = nodes$right - 0.01, ymin = nodes$bottom + 0.03,
    ymax = nodes$top - 0.03, label = nodes$label, fill = "white", colour = "black",
    border = "grey65", full = FALSE
  )
}

decision_boxes <- function(leaves, decisions, width) {
  data.frame(
    xmin = 1, xmax = 1 + width, ymin = leaves$bottom + 0.03, ymax = leaves$top - 0.03,
    label = decisions$label, fill = decisions$fill, colour = decisions$ink,
    border = plot_colours[["line"]], full = TRUE
  )
}

evidence_boxes <- function(decisions, labels, width) {
  data.frame(
    xmin = decisions$xmax + 0.01, xmax = decisions$xmax + width, decisions[c("ymin", "ymax")],
    label = labels, fill = "white", colour = "black", border = "white", full = FALSE
  )
}
