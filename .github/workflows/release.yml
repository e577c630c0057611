# A tag like v0.1.0 builds the binaries and the npm packages, and attaches them to a draft release.
# Publishing the draft, and the packages in it, is left to a person.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        include:
          # musl, so that one binary runs on every distribution.
          - { system: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { system: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { system: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { system: darwin-x64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { system: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/aiti${{ matrix.system == 'win32-x64' && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install the C compiler for musl
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y musl-tools
          echo "CC=musl-gcc" >> "$GITHUB_ENV"
      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal --target "$TARGET"
          cargo +1.95 build --release --locked --target "$TARGET"
      - name: Start a bridge, call a tool and stop
        run: |
          export AITI_BRIDGE_DATA_DIR="$RUNNER_TEMP/aiti" AITI_BRIDGE_PORT=0
          "$BINARY" call bridge_status
          "$BINARY" stop
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "aiti ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.system }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  packages:
    needs: binary
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v6
        with:
          path: binaries
      - name: Pack
        run: |
          mkdir dist
          binaries=()
          for binary in binaries/*/*; do
            system=$(basename "$(dirname "$binary")")
            chmod +x "$binary"
            tar -czf "dist/aiti-$system.tar.gz" LICENSE -C "binaries/$system" "$(basename "$binary")"
            binaries+=("$system=$binary")
          done
          node integrations/npm/pack.mjs dist "${binaries[@]}"
          npm pack ./integrations/vite --pack-destination dist
          (cd dist && sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .)
      - uses: actions/upload-artifact@v5
        with:
          name: release
          path: dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
