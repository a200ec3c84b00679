# The README's test command on real Windows and macOS. `.ci/run` has only Linux and Wine.
name: Windows and macOS

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      CI: "" # So a test that needs OpenGL or Poppler skips, as it does on a user's computer.
    steps:
      - uses: actions/checkout@v7
      - run: pipx install uv
      - run: uv run --locked --group dev pytest
