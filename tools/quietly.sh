#!/usr/bin/env bash
# Runs a command that installs R packages. Its output is added to the log that
# is the first argument, and only its progress is shown, or its end if it fails.
set -uo pipefail
log=$1
shift
mkdir -p "$(dirname "$log")"

show_progress() {
  local line compiled=0
  while IFS= read -r line; do
    case $line in
      'begin installing package '*) echo "  installing ${line##* }" ;;
      '* DONE (rosebud)') echo "  installed rosebud" ;;
      *' -Icore '*' -c '*)
        ((++compiled % 20)) || echo "  compiled $compiled of rosebud's files"
        ;;
    esac
  done
}

"$@" 2>&1 | tee -a "$log" | show_progress && exit
tail -n 40 "$log"
echo "That failed. The whole log is in $log."
exit 1
