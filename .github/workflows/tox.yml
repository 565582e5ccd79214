name: tox

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", environments: "lint,py,thorough" }
          - { os: ubuntu-latest, python: "3.12", environments: py }
          - { os: ubuntu-latest, python: "3.13", environments: py }
          - { os: ubuntu-latest, python: "3.14", environments: py }
          - { os: windows-latest, python: "3.14", environments: py }
          - { os: macos-latest, python: "3.14", environments: py }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: pip install tox
      - run: tox -e "${{ matrix.environments }}"
