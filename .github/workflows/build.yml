name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # Every check and test, C# and the export included. Debian is where their engines come from.
  linux:
    name: Lint and test on Linux
    runs-on: ubuntu-24.04
    container: rust:1-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ferrokit
          key: linux-${{ hashFiles('Cargo.lock', 'rust/xtask/engine/*') }}
      - run: .ci/run

  test:
    name: Test on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15]
    steps:
      - uses: actions/checkout@v5
      - run: rustup default stable && rustup update stable --no-self-update
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask test

  build:
    name: Build for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          # A library needs the glibc that it was built with, so these are the oldest runners.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, file: libferrokit_extension.so }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu, file: libferrokit_extension.so }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, file: ferrokit_extension.dll }
          - { runner: windows-2025, target: aarch64-pc-windows-msvc, file: ferrokit_extension.dll }
          - { runner: macos-15, target: x86_64-apple-darwin, file: libferrokit_extension.dylib }
          - { runner: macos-15, target: aarch64-apple-darwin, file: libferrokit_extension.dylib }
    env:
      # Players then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CARGO_TARGET_AARCH64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - run: rustup default stable && rustup update stable --no-self-update
      - run: rustup target add ${{ matrix.target }}
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.target }}
      - run: cargo build --release --locked --package ferrokit-extension --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/${{ matrix.target }}/release/${{ matrix.file }}
          if-no-files-found: error

  package:
    name: Package
    needs: [linux, test, build]
    # For lipo, which joins the two macOS libraries.
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - run: rustup default stable && rustup update stable --no-self-update
      - uses: actions/download-artifact@v5
        with:
          path: built
      - run: lipo -create built/*-apple-darwin/*.dylib -output built/universal.dylib
      - run: >-
          cargo xtask package
          --library linux.x86_64=built/x86_64-unknown-linux-gnu/libferrokit_extension.so
          --library linux.arm64=built/aarch64-unknown-linux-gnu/libferrokit_extension.so
          --library windows.x86_64=built/x86_64-pc-windows-msvc/ferrokit_extension.dll
          --library windows.arm64=built/aarch64-pc-windows-msvc/ferrokit_extension.dll
          --library macos=built/universal.dylib
      - uses: actions/upload-artifact@v4
        with:
          name: ferrokit
          path: dist/ferrokit-*.zip
          if-no-files-found: error
