# What interfaces.R times: each verb through each interface, beside its nearest
# peer. The calls see `data`, whose response is `y` and whose first two columns
# are the numbers `x1` and `x2`, and whatever `given` defines.
interface <- function(name, ours, peer_name, peer, given = NULL) {
  list(
    name = name,
    ours = substitute(ours),
    peer_name = peer_name,
    peer = substitute(peer),
    given = substitute(given)
  )
}

rose_rows <- function(data) ROSE::ROSE(y ~ ., data)$data

glm_of <- function(data, formula = y ~ .) glm(formula, binomial, data)

# A category that the fit never saw would stop predict.glm().
glm_risks <- function(model, data) {
  for (name in names(model$xlevels)) {
    data[[name]] <- factor(data[[name]], model$xlevels[[name]])
  }
  predict(model, data, type = "response")
}

rpart_of <- function(formula, data) rpart::rpart(formula, data, xval = 0)

rpart_risks <- function(model, newdata) predict(model, newdata)[, 2]

ranger_of <- function(data) {
  ranger::ranger(y ~ ., data, 100, probability = TRUE, num.threads = 1)
}

xgboost_of <- function(data) {
  xgboost::xgboost(data[names(data) != "y"], data$y, nthreads = 1)
}

glmnet_of <- function(data) {
  x <- glmnet::makeX(data[names(data) != "y"], na.impute = TRUE, sparse = TRUE)
  glmnet::cv.glmnet(x, data$y, family = "binomial", alpha = 0, nfolds = 5)
}

# Each row's score from the five folds of a plain loop.
out_of_fold <- function(data, fit, score) {
  fold <- sample(rep_len(1:5, nrow(data)))
  scores <- lapply(1:5, function(k) {
    model <- fit(data[fold != k, ])
    score(model, data[fold == k, ])
  })
  unsplit(scores, fold)
}

cross_validated <- function(data, fit, score) {
  pROC::auc(data$y, out_of_fold(data, fit, score), quiet = TRUE)
}

# What it takes to get true risks from a balanced fit: Platt's scaling.
calibrated <- function(data, fit, score) {
  list(fit(data), glm(data$y ~ out_of_fold(data, fit, score), binomial))
}

rose_glm <- function(data) glm_of(rose_rows(data))

rose_rpart <- function(data) rpart_of(y ~ ., rose_rows(data))

with_terms <- y ~ . + x1:x2 + I(x1^2)

once <- estimator_cv(5, 1)

sampling_interfaces <- list(
  interface("balance, ROSE", balance(y ~ ., data), "ROSE", rose_rows(data)),
  interface(
    "balance, terms",
    balance(with_terms, data),
    "ROSE",
    rose_rows(data)
  ),
  interface(
    "balance, over",
    balance(y ~ ., data, "over"),
    "ROSE",
    ROSE::ovun.sample(y ~ ., data, "over")
  ),
  interface(
    "balance, SMOTE",
    balance(y ~ ., data, "smote"),
    "themis, on codes",
    themis::smote(codes, "y"),
    codes <- data.frame(data.matrix(na.omit(data))[, -ncol(data)]) |>
      cbind(y = na.omit(data)$y)
  ),
  interface("ROSE", ROSE(y ~ ., data), "ROSE", rose_rows(data)),
  interface(
    "ovun.sample",
    ovun.sample(y ~ ., data),
    "ROSE",
    ROSE::ovun.sample(y ~ ., data)
  ),
  interface(
    "recipes",
    recipes::prep(step_balance(recipe, y)),
    "themis",
    recipes::prep(themis::step_rose(recipe, y)),
    recipe <- recipes::recipe(y ~ ., data)
  ),
  interface(
    "caret",
    caret_sampling()$func(x, data$y),
    "ROSE",
    rose_rows(data.frame(x, y = data$y)),
    x <- data[names(data) != "y"]
  ),
  interface(
    "mlr3, sampler",
    step$train(list(task)),
    "ROSE, as a task",
    mlr3::as_task_classif(rose_rows(as.data.frame(task$data())), "y"),
    {
      task <- mlr3::as_task_classif(data, "y")
      step <- mlr3pipelines::po("rosebud")
    }
  )
)

fitting_interfaces <- list(
  interface(
    "fit, logit",
    fit_balanced(y ~ ., data, "logit", "rose"),
    "ROSE, glm, Platt",
    calibrated(data, rose_glm, glm_risks)
  ),
  interface(
    "fit, terms",
    fit_balanced(with_terms, data, "logit", "rose"),
    "ROSE, glm, Platt",
    calibrated(data, \(rows) glm_of(rose_rows(rows), with_terms), glm_risks)
  ),
  interface(
    "fit, tree",
    fit_balanced(y ~ ., data, "cart"),
    "ROSE, rpart, Platt",
    calibrated(data, rose_rpart, rpart_risks)
  ),
  interface(
    "fit, plain logit",
    fit_balanced(y ~ ., data, "logit", "none"),
    "glm",
    glm_of(data)
  ),
  interface(
    "fit, plain C4.5",
    fit_balanced(y ~ ., data, "c45", "none"),
    "C5.0",
    C50::C5.0(y ~ ., data)
  ),
  interface(
    "fit, ridge",
    fit_balanced(y ~ ., data, "ridge"),
    "cv.glmnet",
    glmnet_of(data)
  ),
  interface(
    "fit, forest",
    fit_balanced(y ~ ., data, "forest"),
    "ranger",
    ranger_of(data)
  ),
  interface(
    "fit, boost",
    fit_balanced(y ~ ., data, "boost"),
    "xgboost",
    xgboost_of(data)
  ),
  interface(
    "fit, blend",
    fit_balanced(y ~ ., data, "blend"),
    "those three",
    list(glmnet_of(data), ranger_of(data), xgboost_of(data))
  ),
  interface(
    "fit, R learner",
    fit_balanced(y ~ ., data, learner(function(...) 0, \(m, new) new$x1)),
    "ROSE, Platt",
    calibrated(data, rose_rows, \(m, new) new$x1)
  ),
  interface(
    "fit, SQLite",
    fit_balanced(y ~ ., table, "logit", "none"),
    "collect, glm",
    glm_of(transform(dplyr::collect(table), y = factor(y))),
    table <- dplyr::copy_to(DBI::dbConnect(RSQLite::SQLite()), data)
  ),
  interface(
    "fit, parsnip",
    parsnip::fit(parsnip::set_engine(trees, "rosebud"), y ~ ., data),
    "ranger",
    parsnip::fit(parsnip::set_engine(trees, "ranger"), y ~ ., data),
    trees <- parsnip::rand_forest("classification", trees = 100)
  ),
  interface(
    "fit, mlr3",
    forest$train(task),
    "ranger",
    ranger_of(task$data()),
    {
      task <- mlr3::as_task_classif(data, "y")
      forest <- mlr3::lrn("classif.rosebud", learner = "forest")
    }
  ),
  interface(
    "assess, logit",
    assess(y ~ ., data, estimator = once, learner = "logit", sampler = "rose"),
    "ROSE, glm, pROC",
    cross_validated(data, rose_glm, glm_risks)
  ),
  interface(
    "assess, terms",
    assess(
      with_terms,
      data,
      estimator = once,
      learner = "logit",
      sampler = "rose"
    ),
    "ROSE, glm, pROC",
    cross_validated(data, \(x) glm_of(rose_rows(x), with_terms), glm_risks)
  ),
  interface(
    "assess, tree",
    assess(y ~ ., data, "cart", estimator = once),
    "ROSE, rpart, pROC",
    cross_validated(data, rose_rpart, rpart_risks)
  ),
  interface(
    "assess, R learner",
    assess(y ~ ., data, learner(function(...) 0, \(m, x) x$x1), "rose", once),
    "ROSE, pROC",
    cross_validated(data, rose_rows, \(m, new) new$x1)
  )
)

# These see a `rule` and the same `model` from glm(), and the rule's `risks`.
using_interfaces <- list(
  interface("predict", predict(rule, data), "glm", glm_risks(model, data)),
  interface(
    "predict, blend",
    predict(blend, data),
    "ranger",
    predict(forest, data, num.threads = 1),
    {
      blend <- fit_balanced(y ~ ., data, "blend")
      forest <- ranger_of(head(data, 1e4))
    }
  ),
  interface(
    "augment",
    augment(rule, data),
    "glm",
    cbind(data, risk = glm_risks(model, data))
  ),
  interface(
    "assess_rule",
    assess_rule(rule, data, "auc"),
    "glm, pROC",
    pROC::ci.auc(data$y, glm_risks(model, data), quiet = TRUE)
  ),
  interface(
    "reasons",
    reasons(rule, data),
    "glm's terms, sorted",
    apply(predict(model, type = "terms"), 1, order)
  ),
  interface(
    "variable_importance",
    variable_importance(rule, data, repeats = 1),
    "glm, pROC",
    lapply(head(names(data), -1), function(name) {
      data[[name]] <- sample(data[[name]])
      pROC::auc(data$y, glm_risks(model, data), quiet = TRUE)
    })
  ),
  interface(
    "partial_effect",
    partial_effect(rule, data, "x1", 1:10),
    "glm",
    lapply(1:10, \(x) mean(glm_risks(model, transform(data, x1 = x))))
  ),
  interface(
    "measure",
    measure(data$y, risks, c("auc", "pr_auc")),
    "yardstick",
    c(
      yardstick::roc_auc_vec(data$y, risks),
      yardstick::average_precision_vec(data$y, risks)
    )
  ),
  interface(
    "curve_roc",
    curve_roc(data$y, risks),
    "yardstick",
    yardstick::roc_curve(data.frame(y = data$y, risks), y, risks)
  ),
  interface(
    "curve_gain",
    curve_gain(data$y, risks),
    "yardstick",
    yardstick::gain_curve(data.frame(y = data$y, risks), y, risks)
  ),
  interface(
    "choose_threshold",
    choose_threshold(rule),
    "pROC",
    pROC::coords(pROC::roc(data$y, risks, quiet = TRUE), "best")
  ),
  interface(
    "roc.curve",
    roc.curve(data$y, risks, FALSE),
    "ROSE",
    ROSE::roc.curve(data$y, risks, FALSE)
  )
)
