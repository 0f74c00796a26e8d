# Figures 1 to 3 of Menardi and Torelli: the AUC on the original rows of rules
# fitted to 50 ROSE samples, and to 50 unbalanced smoothed samples. Beside them
# are 50 cross-validated values, each from one repeat of five folds.
#
#   Rscript inst/papers/menardi-figures.R <folder of the Menardi sets> [output]
source(system.file("bench", "helpers.R", package = "rosebud"))
library(ggplot2)
set.seed(1)
folder <- data_folder()
output <- c(commandArgs(trailingOnly = TRUE)[-1], ".")[[1]]

# Keeps the negatives, and enough random positives to make up `share`.
thin <- function(data, share) {
  positive <- which(data$class == "positive")
  kept <- round((nrow(data) - length(positive)) * share / (1 - share))
  data[-sample(positive, length(positive) - kept), ]
}

data("Vehicle", package = "mlbench")
vehicle <- Vehicle[names(Vehicle) != "Class"]
vehicle$class <- ifelse(Vehicle$Class == "van", "positive", "negative")

figures <- list(
  thin(read_hypothyroid(folder), 0.025),
  thin(vehicle, 0.01),
  read_bankruptcy(folder)
)
names(figures) <- paste0(
  "Figure ",
  1:3,
  ". ",
  c(
    "Hypothyroid, thinned to 2.5%",
    "Vehicle (vans), thinned to 1%: a stand-in for the withdrawn Pima data",
    "Polish bankruptcy: a stand-in for the private Infocamere data"
  )
)

# The third is not the paper's. It shows what the rank scale repairs.
samplers <- list(
  unbalanced = classic_rose(share = NULL),
  ROSE = classic_rose(),
  "default ROSE" = "rose"
)
estimators <- list(
  "Original rows (the paper's)" = "rose",
  "Cross-validated" = estimator_cv(5, 1)
)

for (number in seq_along(figures)) {
  data <- figures[[number]]
  aucs <- do.call(
    rbind,
    replicate(50, simplify = FALSE, {
      tidy(assess(
        class ~ .,
        data,
        list("logit", tree = "cart"),
        samplers,
        estimators,
        bags = 1
      ))
    })
  )
  aucs[1:3] <- lapply(aucs[1:3], function(x) factor(x, unique(x)))
  drawing <- ggplot(aucs, aes(sampler, estimate, fill = estimator)) +
    geom_boxplot(outlier.size = 0.8) +
    facet_wrap(~learner) +
    scale_fill_manual(NULL, values = c("#E69F00", "#56B4E9")) +
    labs(
      title = names(figures)[[number]],
      x = "Smoothed bootstrap sample",
      y = "AUC",
      subtitle = paste(
        sum(data$class == "positive"),
        "positives in",
        nrow(data),
        "rows"
      )
    ) +
    theme_bw() +
    theme(legend.position = "bottom", plot.title = element_text(size = 11))
  file <- file.path(output, paste0("menardi-figure-", number, ".png"))
  ggsave(file, drawing, width = 7, height = 4.5, dpi = 110)
  show_table(
    paste0(names(figures)[[number]], ": medians; drawn in ", file),
    aggregate(estimate ~ sampler + learner + estimator, aucs, median)
  )
}
