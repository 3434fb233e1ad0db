#!/usr/bin/env bash
# The action's main step. Its inputs come as variables, so that none is ever read as shell code.
set -euo pipefail
PATH=$RUNNER_TEMP/provider-check/bin:$PATH
reports=provider-check-reports
echo "$RUNNER_TEMP/provider-check/bin" >>"$GITHUB_PATH"
echo "reports=$reports" >>"$GITHUB_OUTPUT"

flags=(--out "$reports/reproducers")
for report in "json=$reports/report.json" "junit=$reports/junit.xml" "sarif=$reports/report.sarif" \
  "html=$reports/report.html" "markdown=$reports/summary.md"; do
  flags+=(--report "$report")
done
[[ -z ${BASELINE:-} ]] || flags+=(--baseline "$BASELINE")
[[ -z ${AGAINST:-} ]] || flags+=(--against "$AGAINST")
[[ -z ${SHARD:-} ]] || flags+=(--shard "$SHARD")
read -r -d '' -a more <<<"${ARGS:-}" || true

status=0
provider-check "$PROVIDER" "${flags[@]}" ${more[@]+"${more[@]}"} || status=$?
[[ ! -f $reports/summary.md ]] || cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
