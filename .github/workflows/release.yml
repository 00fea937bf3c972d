# A tag such as v0.1.0 tests and builds the four programs on each system, and drafts a release with them.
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
          - { runner: ubuntu-22.04, name: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, name: linux-aarch64 }
          - { runner: windows-latest, name: windows-x86_64, rustflags: -C target-feature=+crt-static }
          - { runner: macos-latest, name: macos-aarch64 }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
      PACKAGE: brushwork-${{ matrix.name }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo test --locked
      - name: Build and pack
        run: |
          cargo install --path . --locked --no-track --root "$PACKAGE"
          "$PACKAGE/bin/brushwork" manual pages "$PACKAGE/share/man/man1"
          "$PACKAGE/bin/brushwork" manual completions "$PACKAGE/share/completions"
          cp -r README.md LICENSE-APACHE LICENSE-MIT docs "$PACKAGE"
          mkdir dist
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$PACKAGE.zip" "$PACKAGE"
          else
            tar -czf "dist/$PACKAGE.tar.gz" "$PACKAGE"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.PACKAGE }}
          path: dist/*

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum brushwork-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes brushwork-* SHA256SUMS
