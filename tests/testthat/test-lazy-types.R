people <- generate_people()
rule <- seeded(fit_balanced(y ~ . - id, people, "logit"))

test_engines(
  "augment() rejects a column whose last value is unconvertible",
  function(as_lazy, ...) {
    copy_with_last_value <- function(name, values, last) {
      as_lazy(replace(people, name, replace(values, 1500, last)))
    }
    # The stored number 7 could be the label "7" or "07".
    ambiguous <- rbind(
      people,
      transform(people[1:50, ], zip = "7"),
      transform(people[1:50, ], zip = "07")
    )
    ambiguous_rule <- fit_balanced(y ~ zip, ambiguous, "logit")
    expect_input_error(
      augment(ambiguous_rule, copy_with_last_value("zip", rep(2L, 1500), 7L)),
      '"zip"'
    )
    expect_input_error(
      augment(rule, copy_with_last_value("member", rep(1L, 1500), 2L)),
      '"member"'
    )
    expect_input_error(
      augment(rule, copy_with_last_value("age", rep("50", 1500), "n/a")),
      '"age"'
    )
  }
)

test_engines(
  "augment() requires `into` for a column with SPSS missing-value codes",
  function(as_lazy, engine) {
    skip_if_not_installed("haven")
    coded <- people
    coded$age <- haven::labelled_spss(
      replace(people$age, 1400:1450, -9),
      na_values = -9
    )
    table <- as_lazy(coded)
    expect_input_error(augment(rule, table), '`into` must be.*"age"')
    scored <- augment_in_engine(rule, table, into = new_table_name(engine))
    expect_same_results(scored, rule, people)
  },
  "arrow"
)
