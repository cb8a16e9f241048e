name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, part: all }
          - { os: macos-latest, part: portable }
          - { os: windows-latest, part: portable }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
      - run: bash .ci/run ${{ matrix.part }}
        shell: bash
      # This test overwrites the real clipboard, so plain `cargo test` leaves it out.
      - name: Copy to the native clipboard
        if: runner.os != 'Linux'
        shell: bash
        run: |
          cargo test --locked -p zot-copy --test copy -- --ignored the_native_clipboard | tee "$RUNNER_TEMP/result"
          # cargo also succeeds when the name matches no test.
          grep --quiet 'test result: ok. [1-9]' "$RUNNER_TEMP/result"
