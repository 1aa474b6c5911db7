# Builds and tries a wheel and an archive for each system. A version tag puts them in a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --out wheels
      - name: Install the wheel and use it
        run: |
          python -m pip install pytest
          python -m pytest tests/wheel
        env:
          WHEELS: wheels
      - name: Pack the wheel's binary
        run: |
          name="explain-$TARGET"
          python -m zipfile --extract wheels/*.whl unpacked
          mkdir "$name"
          cp unpacked/*.data/scripts/explain* LICENSE README.md "$name"
          chmod +x "$name"/explain*
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "wheels/$name.zip" "$name"
          else
            tar -czf "wheels/$name.tar.gz" "$name"
          fi
        env:
          TARGET: ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: wheels
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: files
          merge-multiple: true
      - run: sha256sum -- * | tee ../SHA256SUMS
        working-directory: files
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag files/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
