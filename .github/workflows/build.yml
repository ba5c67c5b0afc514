name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu that is not being retired, since a bundle needs the glibc that it was built with.
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # The last one becomes `python`, and builds the bundle.
          python-version: |
            3.15
            3.14
      - if: runner.os == 'Linux'
        run: bash .ci/run
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - if: runner.os != 'Linux'
        run: |
          python build_scripts/dev.py test
          python build_scripts/dev.py bundle
      - if: runner.os == 'Windows'
        name: Install, run and uninstall
        shell: pwsh
        run: |
          $folder = "$env:LOCALAPPDATA\Programs\Gridproof"
          Start-Process -Wait (Get-Item dist\*-setup.exe).FullName /S
          & "$folder\gridproof.exe" --version
          Start-Process -Wait "$folder\uninstall.exe" /S
          if (Test-Path $folder) { throw "$folder is still there." }
      - uses: actions/upload-artifact@v7
        with:
          name: gridproof-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.deb
            dist/*.zip
            dist/*-setup.exe
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: downloads
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" downloads/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
