# Assembles the plan from plan_sql() into a query or an expression. A query has
# one SELECT for each stage. An expression has subqueries or lambdas, if its
# engine supports either.

# Returns a query of `engine$source` that selects the SQL in `retained_columns`,
# and then the select list that `format_results` builds from the results' SQL.
build_program_query <- function(
  program,
  results,
  engine,
  retained_columns,
  format_results,
  max_comparisons
) {
  format_reference <- function(alias, stage) alias
  plan <- plan_sql(program, results, engine, format_reference, max_comparisons)
  build_staged_query(
    plan,
    engine,
    retained_columns,
    format_results,
    engine$source
  )
}

build_staged_query <- function(
  plan,
  engine,
  retained_columns,
  format_results,
  source
) {
  stages <- vapply(plan$bindings, `[[`, 0, "stage")
  aliases <- names(stages)
  stage_count <- max(0, stages)
  # An alias is selected in every stage before the last one that reads it.
  dependencies <- lapply(c(plan$bindings, plan$results), `[[`, "dependencies")
  reader_stages <- rep(
    c(stages, rep(stage_count + 1, length(plan$results))),
    lengths(dependencies)
  )
  last_uses <- tapply(reader_stages, factor(unlist(dependencies), aliases), max)
  definitions <- paste(vapply(plan$bindings, `[[`, "", "sql"), "AS", aliases)
  common_tables <- character()
  for (stage in seq_len(stage_count)) {
    columns <- c(
      retained_columns,
      aliases[stages < stage & last_uses > stage],
      definitions[stages == stage]
    )
    if (length(columns) > engine$most_columns) {
      abort_export(
        "it needs {length(columns)} columns in one SELECT, and the engine allows
         {engine$most_columns}"
      )
    }
    query <- paste0(
      "(",
      format_stage_select(columns, source, engine$fence),
      ")"
    )
    source <- get_stage_name(engine, stage)
    if (engine$nests) {
      source <- paste(query, source)
    } else {
      common_tables[[stage]] <- paste(source, "AS", query)
    }
  }
  results <- format_results(lapply(plan$results, `[[`, "sql"))
  with_clause <- if (length(common_tables) > 0) {
    paste("WITH", toString(common_tables))
  }
  final_select <- format_stage_select(c(retained_columns, results), source)
  paste(c(with_clause, final_select), collapse = " ")
}

format_stage_select <- function(columns, source, suffix = NULL) {
  from_clause <- if (!is.null(source)) c("FROM", source)
  paste(c("SELECT", toString(columns), from_clause, suffix), collapse = " ")
}

get_stage_name <- function(engine, stage) {
  paste0(engine$prefix, "stage_", stage)
}

# Returns the value `result` as one SQL expression in the input columns.
build_program_expression <- function(program, result, engine) {
  format_reference <- switch(
    engine$expression,
    subquery = function(alias, stage) alias,
    lambda = function(alias, stage) {
      paste0(get_stage_name(engine, stage), ".", alias)
    }
  )
  plan <- plan_sql(program, list(result), engine, format_reference)
  if (engine$expression == "subquery") {
    query <- build_staged_query(plan, engine, NULL, unlist, source = NULL)
    return(paste0("(", query, ")"))
  }
  sql <- plan$results[[1]]$sql
  stages <- vapply(plan$bindings, `[[`, 0, "stage")
  for (stage in rev(seq_len(max(0, stages)))) {
    bindings <- plan$bindings[stages == stage]
    fields <- sprintf(
      engine$field,
      vapply(bindings, `[[`, "", "sql"),
      names(bindings)
    )
    parameter <- get_stage_name(engine, stage)
    sql <- sprintf(engine$lambda, toString(fields), parameter, sql)
  }
  sql
}
