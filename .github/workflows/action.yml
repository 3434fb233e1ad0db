# Runs the action as a provider's repository would.
name: action

on:
  pull_request:
    paths: [ci/action/**]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: interop/go.mod
      - run: go -C interop build -o ../terraform-provider-framework ./framework
      - id: check
        uses: ./ci/action
        with:
          provider: terraform-provider-framework
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: provider-check
          path: ${{ steps.check.outputs.reports }}
