# Redraws Figures 1 to 4 of Sawarni et al., and regret against n, into output/.
# From the package's root: Rscript simulations/paper-figures.R [runs]
# It runs each simulation whose result is not in output/ yet, on the current future::plan().
library(ggplot2)

result_of <- function(name) {
  path <- sprintf("output/%s.rds", name)
  if (!file.exists(path)) source(sprintf("simulations/%s.R", name), local = new.env())
  readRDS(path)
}

draw <- function(name, title, data, x, y, colour, facets, scales = "free_y") {
  figure <- ggplot(data, aes(.data[[x]], .data[[y]], colour = .data[[colour]])) +
    geom_hline(yintercept = 0, colour = "grey60") +
    geom_line() +
    geom_point() +
    facet_grid(facets, scales = scales) +
    scale_x_log10() +
    scale_colour_manual(values = c("#0072B2", "#D55E00", "#009E73", "#E69F00", "#4D4D4D")) +
    labs(title = title, y = NULL, colour = NULL) +
    theme_bw() +
    theme(legend.position = "bottom")
  ggsave(sprintf("output/%s.png", name), figure, width = 10, height = 9, dpi = 100)
}

power <- result_of("safe-power")
power <- power[!grepl("DR", power$procedure) & !is.na(power$shift), ]
measures <- c(gain = "Mean true gain", improvement = "Improvement rate", mistake = "Mistake rate")
power <- do.call(rbind, lapply(names(measures), function(name) {
  data.frame(power, measure = factor(measures[[name]], measures), value = power[[name]])
}))
power$noise <- paste("Noise variance", power$variance)
power$gap <- sprintf("Gap to the optimum %.3f", power$shift^2 - 2 * power$shift^3 / 3)
draw(
  "figure-1", "Figure 1: safe improvement by noise", power[power$shift == 0.4, ],
  "n", "value", "procedure", measure ~ noise
)
draw(
  "figure-2", "Figure 2: safe improvement by the baseline's gap", power[power$variance == 0.25, ],
  "n", "value", "procedure", measure ~ gap
)

abstention <- result_of("safe-abstention")
usual <- c(n = 1000, noise = 0.1, dimension = 5)
varying <- function(name) {
  fixed <- setdiff(names(usual), name)
  rows <- abstention[colSums(t(abstention[fixed]) == usual[fixed]) == length(fixed), ]
  data.frame(rows, varied = name, setting = rows[[name]])
}
sweeps <- do.call(rbind, lapply(names(usual), varying))
sweeps <- sweeps[sweeps$learner != "EWM", ]
sweeps$row <- paste(sweeps$learner, sweeps$scores, sep = "\n")
draw(
  "figure-3", "Figure 3: true abstaining value, less EWM's", sweeps,
  "setting", "lead", "regime", row ~ varied, "free_x"
)
draw(
  "figure-4", "Figure 4: share of runs in which abstaining beats EWM", sweeps,
  "setting", "wins", "regime", row ~ varied, "free_x"
)
draw(
  "regret", "Regret against the best threshold rule that never abstains", varying("n"),
  "n", "regret", "learner", scores ~ regime
)
