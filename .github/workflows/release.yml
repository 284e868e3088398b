# Pushing the tag v<version> builds and tests every binary, and then publishes them.
# npm must know this workflow as the trusted publisher of each package. It needs no secret.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

env:
  MACOSX_DEPLOYMENT_TARGET: '11.0'

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x64-gnu, os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, glibc: '.2.17', image: bookworm-slim }
          - { platform: linux-arm64-gnu, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, glibc: '.2.17', image: bookworm-slim }
          - { platform: linux-x64-musl, os: ubuntu-24.04, target: x86_64-unknown-linux-musl, image: alpine }
          - { platform: linux-arm64-musl, os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, image: alpine }
          - { platform: darwin-x64, os: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, os: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64-msvc, os: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: dsh-strict-guard.${{ matrix.platform }}.node
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - name: Build with zig, for an old glibc or for musl
        if: matrix.image
        env:
          GLIBC: ${{ matrix.glibc }}
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          export PATH="$RUNNER_TEMP/zig/bin:$PATH"
          pip install cargo-zigbuild==0.24.1 ziglang==0.17.1
          cargo zigbuild --locked --release --target "$TARGET$GLIBC"
          cp "target/$TARGET/release/libdsh_strict_guard.so" "$BINARY"
      - name: Build
        if: ${{ !matrix.image }}
        run: node scripts/release/build.js
      - run: node scripts/release/portable.js "$BINARY"
      - name: Test the path logic, Windows paths included
        run: cargo test --locked -- workspace windows_paths host_tools
      - name: Test the binary in containers
        if: matrix.image
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          for major in 20 24; do
            docker run --rm -v "$PWD:/package" -w /package "node:$major-$IMAGE" node --test __test__/binary.test.js
          done
      - name: Test the binary
        if: ${{ !matrix.image }}
        run: node --test __test__/binary.test.js
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.BINARY }}
          if-no-files-found: error

  publish:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
    env:
      GH_TOKEN: ${{ github.token }}
      NPM_CONFIG_TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          # Trusted publishing needs npm 11.5.1, which came with Node 24.5.
          node-version: '>=24.5 <25'
      - uses: actions/download-artifact@v8
        with:
          path: artifacts
          merge-multiple: true
      - name: Fill in the address and the sums
        run: |
          test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
          home="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm pkg set "repository.type=git" "repository.url=git+$home.git"
          node scripts/release/describe.js "$home/releases/download/$GITHUB_REF_NAME" artifacts > artifacts/SHA256SUMS
      - name: Make the GitHub release
        run: |
          # This tarball holds no binary. Its loader downloads the one that it needs.
          tarball=$(npm pack --silent --pack-destination artifacts)
          (cd artifacts && sha256sum "$tarball" >> SHA256SUMS)
          # A rerun finds the release made, and replaces its files.
          gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1 ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
              --prerelease="$([ "$NPM_CONFIG_TAG" = next ] && echo true || echo false)"
          gh release upload "$GITHUB_REF_NAME" artifacts/* --clobber
      - name: Publish to npm, one package for each platform
        run: |
          npm install --global @napi-rs/cli@3.12.0
          napi create-npm-dirs
          napi artifacts --output-dir artifacts
          # That also copies each binary beside package.json.
          rm -f ./*.node
          napi pre-publish --tag-style npm --no-gh-release --skip-optional-publish
          # npm refuses a version that it has, so a rerun passes over those.
          for folder in npm/* .; do
            spec=$(cd "$folder" && node -p "const p = require('./package.json'); p.name + '@' + p.version")
            [ -n "$(npm view "$spec" version 2> /dev/null)" ] || (cd "$folder" && npm publish --access public)
          done
