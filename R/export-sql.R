# Plans a program's SQL. A value that is used more than once is bound to an
# alias, in a stage after those of its dependencies. R/export-sql-query.R
# assembles the stages.

# Limit on the total of splits, edges and labels. A forest of the default size
# has at most 63,750 splits.
max_sql_comparisons <- 250000

# Limit on one value's SQL if the engine has no aliases, so that the SQL is
# repeated at every use.
max_inline_sql_bytes <- 1e6

count_comparisons <- function(instructions) {
  counts <- vapply(instructions, FUN.VALUE = 0, function(instruction) {
    test_edges <- unlist(lapply(instruction[["tests"]], `[[`, "edges"))
    length(instruction[["edges"]]) +
      length(test_edges) +
      length(instruction[["labels"]]) +
      sum(!is.na(instruction[["nodes"]]$child))
  })
  sum(counts)
}

# Returns two lists of fragments: the `bindings`, named by alias, and the
# `results`. `format_reference(alias, stage)` returns the SQL that reads a
# binding. It is NULL if the engine has no aliases.
plan_sql <- function(
  program,
  results,
  engine,
  format_reference,
  max_comparisons = max_sql_comparisons
) {
  instructions <- get_required_instructions(program, results)
  comparison_count <- count_comparisons(instructions)
  if (comparison_count > max_comparisons) {
    abort_export(
      "it has {format_count(comparison_count)} splits, bins and labels, and the
       limit is {format_count(max_comparisons)}"
    )
  }
  bindings <- list()
  bind_alias <- function(fragment) {
    if (is.null(format_reference)) {
      return(check_inline_size(fragment))
    }
    alias <- paste0(engine$prefix, length(bindings) + 1)
    fragment$stage <- fragment$stage + 1
    bindings[[alias]] <<- fragment
    list(
      sql = format_reference(alias, fragment$stage),
      stage = fragment$stage,
      dependencies = alias
    )
  }
  fragments <- new.env()
  language <- c(
    engine$functions,
    list(
      name = function(name) fragments[[name]]$sql,
      number = function(x) format_sql_double(x, engine),
      case = build_sql_case
    )
  )
  context <- list(engine = engine, language = language, bind_alias = bind_alias)
  inlined_names <- find_inlined_values(instructions, results)
  bin_names <- find_bin_values(instructions)
  for (name in names(instructions)) {
    instruction <- instructions[[name]]
    instruction$is_bin <- name %in% bin_names
    fragment <- sql_writers[[instruction$type]](instruction, context)
    if (is.character(fragment)) {
      inputs <- mget(instruction$dependencies, fragments)
      fragment <- new_sql_fragment(fragment, inputs)
    }
    if (!name %in% inlined_names) {
      fragment <- bind_alias(fragment)
    }
    fragments[[name]] <- fragment
  }
  results <- lapply(results, function(value) {
    inputs <- mget(all.vars(value), fragments)
    new_sql_fragment(write_formula(value, language), inputs)
  })
  list(bindings = bindings, results = results)
}

# A fragment has its `sql`, the last `stage` that it requires, and the aliases
# of its `dependencies`. `inputs` has the fragments that `sql` contains.
new_sql_fragment <- function(sql, inputs = list()) {
  dependencies <- lapply(inputs, `[[`, "dependencies")
  list(
    sql = sql,
    stage = max(0, vapply(inputs, `[[`, 0, "stage")),
    dependencies = unique(unlist(dependencies, use.names = FALSE))
  )
}

check_inline_size <- function(fragment) {
  byte_count <- nchar(fragment$sql, "bytes")
  if (byte_count > max_inline_sql_bytes) {
    abort_export(
      "one expression needs {format_count(byte_count)} bytes, and the limit on
       this engine is {format_count(max_inline_sql_bytes)}, so pass a table
       instead of the connection"
    )
  }
  fragment
}

# Returns the names of the values used exactly once, by a sum or as a result.
find_inlined_values <- function(instructions, results) {
  is_sum <- vapply(instructions, `[[`, "", "type") == "sum"
  summands <- unlist(lapply(instructions[is_sum], `[[`, "inputs"))
  candidates <- unlist(lapply(c(summands, results), all.vars))
  other_uses <- unlist(lapply(instructions[!is_sum], `[[`, "dependencies"))
  setdiff(candidates, c(candidates[duplicated(candidates)], other_uses))
}

# Returns the names of the values that only forests read. They are written as
# integers, which engines compare faster than doubles.
find_bin_values <- function(instructions) {
  is_forest <- vapply(instructions, `[[`, "", "type") == "forest"
  dependencies <- lapply(instructions, `[[`, "dependencies")
  setdiff(unlist(dependencies[is_forest]), unlist(dependencies[!is_forest]))
}
