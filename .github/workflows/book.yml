name: Book

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      AVSR_DATA: /tmp/corpora
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        run: python -c "import run; run.prepare()"

      # Only corpora with open licences are fetched, so only their sounds and frames are published.
      - uses: actions/cache@v5
        id: corpora
        with:
          path: /tmp/corpora
          key: corpora-${{ hashFiles('avsr_lib/corpora/**') }}
      - name: Fetch GRID, FSDD and Speech Commands
        if: steps.corpora.outputs.cache-hit != 'true'
        run: |
          .venv/bin/avsr data fetch grid
          .venv/bin/avsr data fetch fsdd
          .venv/bin/avsr data fetch commands

      - name: Install the neural extra, and fetch the pretrained models
        run: |
          .venv/bin/pip install torch --index-url https://download.pytorch.org/whl/cpu
          .venv/bin/pip install --constraint requirements.txt --editable ".[neural]"
          .venv/bin/avsr data fetch whisper-tiny
          .venv/bin/avsr data fetch wav2vec2-base

      - name: Build the book
        run: python run.py book --recompute sample
      - name: Test
        run: python run.py test
        env:
          AVSR_SITE: ${{ github.workspace }}/_build/html
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v4
        with:
          name: notebooks
          path: _build/colab

  # Colab opens notebooks from a branch, so the site's buttons lead to this one.
  notebooks:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - run: git switch --orphan colab-notebooks
      - uses: actions/download-artifact@v4
        with:
          name: notebooks
      - run: |
          git add -- *.ipynb
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit -m "Readers' copies of $GITHUB_SHA"
          git push --force origin colab-notebooks

  smoke:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", versions: lowest }
          - { os: ubuntu-latest, python: "3.x", versions: newest }
          - { os: windows-latest, python: "3.x", versions: newest }
          - { os: macos-latest, python: "3.x", versions: newest }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
          cache: pip
      - name: Find Chrome
        if: runner.os != 'Linux'
        shell: bash
        run: |
          windows="C:/Program Files/Google/Chrome/Application/chrome.exe"
          mac="/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
          if [ "$RUNNER_OS" = Windows ]; then chrome=$windows; else chrome=$mac; fi
          echo "AVSR_BROWSER=$chrome" >> "$GITHUB_ENV"
      - name: Follow the pages in a new install
        run: python run.py smoke ${{ matrix.versions }}

  publish:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deployment
