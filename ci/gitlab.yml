# Include this file, and give a job `extends: .provider-check`. See docs/ci.md.
#
# PROVIDER_CHECK_GIT  the tool's repository
# PROVIDER_CHECK_REV  its tag or commit
# PROVIDER            the provider's binary, zip or folder, as an earlier job built it
# PROVIDER_CHECK_ARGS further flags, such as --baseline provider-check.baseline.json
.provider-check:
  image: rust:1
  cache:
    key: provider-check-$PROVIDER_CHECK_REV
    paths: [.provider-check-tool]
    when: always
  before_script:
    - >-
      test -x .provider-check-tool/bin/provider-check ||
      cargo install --locked --git "$PROVIDER_CHECK_GIT" --rev "$PROVIDER_CHECK_REV"
      --root .provider-check-tool provider-check
  script:
    - >-
      .provider-check-tool/bin/provider-check "$PROVIDER" $PROVIDER_CHECK_ARGS
      ${CI_NODE_INDEX:+--shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"}
      --out provider-check-reports/reproducers
      --report "json=provider-check-reports/report-${CI_NODE_INDEX:-1}.json"
      --report junit=provider-check-reports/junit.xml
      --report html=provider-check-reports/report.html
  artifacts:
    when: always
    paths: [provider-check-reports]
    reports:
      junit: provider-check-reports/junit.xml
