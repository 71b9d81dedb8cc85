# A tag makes a draft release and pushes the image. Started by hand, it builds and tries all, and publishes nothing.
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
env:
  TAG: ${{ github.event_name == 'push' && github.ref_name || '' }}
  # Built in, so that the workflow which `stepwatch init` writes installs this very release.
  STEPWATCH_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
jobs:
  binary:
    strategy:
      fail-fast: false
      matrix:
        # Each is built on its own kind of machine, so that it can be run.
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, glibc: "2.17"}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, glibc: "2.17"}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
          - {runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    env:
      BUILD_TARGET: ${{ matrix.target }}
      GLIBC: ${{ matrix.glibc }}
      PROGRAM: target/${{ matrix.target }}/release/stepwatch${{ matrix.suffix }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
      # So that it needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Build against an old glibc
        if: matrix.glibc
        run: |
          pip install --requirement scripts/requirements-release.txt
          cargo zigbuild --release --locked --target "$BUILD_TARGET.$GLIBC"
      - name: Build
        if: ${{ !matrix.glibc }}
        run: cargo build --release --locked --target "$BUILD_TARGET"
      - name: Pack it, and try it
        run: python scripts/package_release.py "$PROGRAM" --target="$BUILD_TARGET" --glibc="$GLIBC" --tag="$TAG" --out=dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  image:
    needs: binary
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, architecture: amd64}
          - {runner: ubuntu-24.04-arm, architecture: arm64}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag stepwatch --build-arg STEPWATCH_REPOSITORY --label "org.opencontainers.image.source=$STEPWATCH_REPOSITORY" .
      - name: Try it
        run: |
          docker run --rm --interactive stepwatch detect - < examples/history.csv
          docker run --rm --volume data:/data stepwatch token create owner --scope admin --all-projects > /dev/null
          docker run --detach --name server --volume data:/data --publish 127.0.0.1:7070:7070 stepwatch
          curl --fail --retry 20 --retry-delay 1 --retry-all-errors http://127.0.0.1:7070/healthz
          docker stop server
          test "$(docker wait server)" = 0
      - name: Push it
        if: env.TAG != ''
        env:
          ARCHITECTURE: ${{ matrix.architecture }}
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${TAG#v}-$ARCHITECTURE
          docker tag stepwatch "$image"
          docker push "$image"

  publish:
    if: github.event_name == 'push'
    needs: [binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum --check --strict -- *.sha256
      - name: Join the images under the version
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          image=ghcr.io/${GITHUB_REPOSITORY,,}
          tags=(--tag "$image:${TAG#v}")
          if [[ $TAG != *-* ]]; then
            tags+=(--tag "$image:latest")
          fi
          docker buildx imagetools create "${tags[@]}" "$image:${TAG#v}"-{amd64,arm64}
      - run: gh release create "$TAG" --draft --verify-tag --generate-notes stepwatch-*
