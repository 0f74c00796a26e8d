# Reads x86-64 assembly. Fails unless it has a run_wide(), from
# src/core/base/dispatch.h, and each one uses AVX's registers.
/^_Z.*:/ {
  name = $1
  if (name ~ /run_wide/) wide[name] = 0
}
/%ymm/ && name in wide { wide[name]++ }
END {
  for (name in wide) {
    kernels++
    if (wide[name] == 0) {
      print "No AVX2 instruction in " name
      failed = 1
    }
  }
  print kernels + 0, "wide kernels"
  exit failed || !kernels
}
