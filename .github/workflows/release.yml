name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  package:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95 --profile minimal --target ${{ matrix.target }}
      - run: cargo xtask package --target ${{ matrix.target }} --out dist
      - name: Require static binaries that load at a random address
        if: runner.os == 'Linux'
        run: |
          test "$(file dist/*/bin/* | grep -c 'static-pie linked')" = 3
          for binary in dist/*/bin/*; do "$binary" --version; done
      - name: Require a zot-copy of at most 5.5 MB
        if: matrix.target == 'x86_64-unknown-linux-gnu'
        run: test "$(wc -c <dist/copy/bin/zot-copy)" -le 5500000
      - name: Require binaries that need no Visual C++ runtime
        if: runner.os == 'Windows'
        shell: bash
        run: test -z "$(grep --files-with-matches --ignore-case 'vcruntime140\.dll' dist/*/bin/*.exe 2>&1)"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*.tar.gz*

  attach:
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # Runs where the variable PUBLISH_OWNER names the owner of the repositories zot-scratchpad,
  # zot-copy and zot-skill-cmds, and the secret PUBLISH_TOKEN may push to them.
  publish:
    needs: package
    if: vars.PUBLISH_OWNER != ''
    strategy:
      fail-fast: false
      matrix:
        name: [scratchpad, copy, skill-cmds]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with: { path: dist, merge-multiple: true }
      - run: rustup toolchain install 1.95 --profile minimal
      - name: Publish
        env:
          GH_TOKEN: ${{ secrets.PUBLISH_TOKEN }}
          NAME: ${{ matrix.name }}
          OWNER: ${{ vars.PUBLISH_OWNER }}
        run: |
          gh auth setup-git
          git config --global user.name "$GITHUB_ACTOR"
          git config --global user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          cargo xtask publish "$NAME" --to "$GITHUB_SERVER_URL/$OWNER/zot-$NAME.git" \
            --with dist/zot-"$NAME"-*-linux-*.tar.gz dist/zot-"$NAME"-*-macos-*.tar.gz
