# A program is the intermediate representation of a rule: it computes the rule's
# results from one row. It is a sequence of instructions, each of which computes
# one value from earlier values. A value is a constant, or the symbol that names
# its instruction. At run time it is a double, possibly missing or infinite.
#
# Every instruction has a `type`, and the names of its `dependencies`:
#   column   the number in column `name`, whose schema field is `field`
#   label    the index of that column's text in `labels`, or 0. Unmatched text
#            is normalized and looked up in `keys`, which map to `key_indices`
#   steps    the element of `values` selected by the count of `edges` <= `input`
#   formula  `code`, in the language of R/export-formulas.R
#   sum      the sum of finite `inputs`, multiplied by `weights`
#   tree     the risk from one tree, whose `tests` are steps that return a route
#   forest   the sum of binary trees, whose `inputs` are bin indices
#
# A formula may also have these fields, which allow simplifications:
#   opcode, operand      the operation that it applies, and its first operand
#   increasing_function  the function of `operand` that it computes, or its name
#   tolerance            a bound on its rounding difference from R's result

new_program <- function() {
  rlang::new_environment(list(
    instructions = new.env(),
    names_by_hash = new.env(),
    instruction_count = 0L
  ))
}

# Appends an instruction that reads `source_values`, and returns its symbol.
# Duplicates are eliminated, so bags and classes share subexpressions.
emit_instruction <- function(program, type, source_values, ...) {
  dependencies <- unique(as.character(unlist(lapply(source_values, all.vars))))
  instruction <- list(type = type, dependencies = dependencies, ...)
  hash <- rlang::hash(instruction)
  if (is.null(program$names_by_hash[[hash]])) {
    program$instruction_count <- program$instruction_count + 1L
    name <- paste0("v", program$instruction_count)
    assign(hash, name, program$names_by_hash)
    assign(name, instruction, program$instructions)
  }
  as.name(program$names_by_hash[[hash]])
}

# Returns NULL if `value` is a constant.
get_instruction <- function(program, value) {
  if (is.name(value)) program$instructions[[as.character(value)]]
}

# Returns the instructions on which `values` depend, in evaluation order.
get_required_instructions <- function(program, values) {
  pending <- unique(unlist(lapply(values, all.vars)))
  required <- character()
  while (length(pending) > 0) {
    required <- c(required, pending)
    instructions <- mget(pending, program$instructions)
    dependencies <- unlist(lapply(instructions, `[[`, "dependencies"))
    pending <- setdiff(dependencies, required)
  }
  all_names <- paste0("v", seq_len(program$instruction_count))
  mget(intersect(all_names, required), program$instructions)
}

emit_formula <- function(program, code, ...) {
  emit_instruction(program, "formula", list(code), code = code, ...)
}

emit_sum <- function(program, inputs, weights = rep(1, length(inputs))) {
  emit_instruction(program, "sum", inputs, inputs = inputs, weights = weights)
}

# Signals that a rule cannot be exported. `reason` is a cli template, evaluated
# in `env`.
abort_export <- function(reason, env = parent.frame()) {
  rlang::abort(
    class = c("rosebud_obstacle", "rosebud_error"),
    reason = cli::format_inline(gsub("\\s+", " ", reason), .envir = env)
  )
}

# Returns the value of `code`, or `handler(reason)` if the export fails.
catch_export_error <- function(code, handler) {
  tryCatch(code, rosebud_obstacle = function(error) handler(error$reason))
}
