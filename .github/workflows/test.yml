name: Test and release

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo fmt --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo test --locked --workspace

  release:
    if: github.event_name == 'release'
    needs: test
    permissions:
      contents: write
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo build --release --locked --target ${{ matrix.target }}
      - run: cmake -B target/cmake
      - run: cmake --build target/cmake --config Release
      - run: cmake --install target/cmake --config Release --prefix dxtrim-c
      - uses: PyO3/maturin-action@v1
        with: { target: "${{ matrix.target }}", manylinux: auto, args: --release --out dist --target-dir target/wheel }
      - name: Attach the command, the C library and the wheel
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
          TARGET: ${{ matrix.target }}
          SUFFIX: ${{ matrix.suffix }}
        run: |
          cp "target/$TARGET/release/dxtrim$SUFFIX" "dxtrim-$TARGET$SUFFIX"
          cmake -E tar cf "dxtrim-c-$TARGET.zip" --format=zip dxtrim-c
          gh release upload "$TAG" "dxtrim-$TARGET$SUFFIX" "dxtrim-c-$TARGET.zip" dist/*.whl
