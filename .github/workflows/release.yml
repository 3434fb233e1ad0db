name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, so that the binaries start on older C libraries too.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # For the workflow that `init` writes.
      PROVIDER_CHECK_RELEASE: ${{ github.repository }}@${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup target add "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - name: Pack the binary with its licences and completions
        run: |
          name=provider-check-$GITHUB_REF_NAME-$TARGET
          mkdir -p "$name/completions"
          cp "target/$TARGET/release/provider-check" README.md LICENSE-* "$name"
          for shell in bash zsh fish; do
            "$name/provider-check" completions "$shell" >"$name/completions/provider-check.$shell"
          done
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
