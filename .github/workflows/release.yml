name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, platform: linux-aarch64 }
          - { runner: macos-14, platform: macos-aarch64 }
          - { runner: windows-2022, platform: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      AWS_LC_SYS_PREBUILT_NASM: "1"
      PLATFORM: ${{ matrix.platform }}
    steps:
      - name: Keep the line ends
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update && rustup default stable
      - name: Build the static archive
        if: runner.os == 'Linux'
        run: cargo xtask dist
      # xtask needs Linux, so this packs the same files as xtask/src/dist.rs.
      - name: Build the archive
        if: runner.os != 'Linux'
        run: |
          cargo build --release --locked --package hullform
          program=target/release/hullform
          if [ "$RUNNER_OS" = Windows ]; then program=$program.exe; fi
          "$program" --chdir testdata/examples/web-shop validate
          name="$("$program" --version | tr ' ' -)-$PLATFORM"
          mkdir -p "target/dist/$name"
          cp -R "$program" completions docs/hullform.1 README.md CHANGELOG.md LICENSE-* "target/dist/$name"
          cd target/dist
          tar -czf "$name.tar.gz" "$name"
          openssl dgst -sha256 -r "$name.tar.gz" > "$name.tar.gz.sha256"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/dist/*.tar.gz*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --notes "See CHANGELOG.md." ./*.tar.gz*
