template:
  bootstrap: 5

reference:
  - title: Fit and predict
    contents:
      - rosebud-package
      - fit_balanced
      - predict.rosebud_rule
      - choose_threshold
      - summary.rosebud_rule
      - update.rosebud_rule
      - rosebud-input
      - rosebud-rows
  - title: Use a rule
    contents:
      - shortlist
      - drift
      - recalibrate
      - as_sql
      - as_c
  - title: Assess and compare
    contents:
      - assess
      - assess_rule
      - compare_samplers
      - rosebud-intervals
      - confusion
      - measure
      - curve_roc
      - starts_with("estimator_")
      - plot.rosebud_result
      - tidy.rosebud_result
  - title: Explain
    contents:
      - reasons
      - variable_importance
      - partial_effect
      - vcov.rosebud_rule
  - title: Learners
    contents:
      - starts_with("learner")
  - title: Balance
    contents:
      - balance
      - plot_balance
      - row_relations
      - starts_with("sampler_")
  - title: Databases and other packages
    contents:
      - lazy-tables
      - step_balance
      - caret_sampling
      - fit_engine
      - rosebud-mlr3
      - rosebud-vetiver
      - rose-scripts
  - title: The papers' experiments
    contents:
      - sweep_share
      - starts_with("simulate_")
      - generate_gaussians

articles:
  - title: Guides
    navbar: ~
    contents:
      - rosebud
      - credit
      - clinical
      - choosing
      - estimating
      - larger
      - integrations
      - methods
      - benchmarks
