# For a suite that outgrows one machine: four shards, and a job that merges them.
# Require the job "report" in branch protection. It fails if a shard is missing.
#
# Copy this file to .github/workflows/. It expects mcprove's source in
# tools/mcprove, as a copy or a submodule, and mcprove.yaml at the top.
name: mcprove in shards
on:
  pull_request:
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with: {submodules: true, persist-credentials: false}
      # Install what your server needs here.
      - uses: ./tools/mcprove
        with:
          args: >-
            run --answers answers.jsonl --offline
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} --output shards/${{ matrix.shard }}.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: mcprove-shard-${{ matrix.shard }}
          path: shards/
          overwrite: true

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {submodules: true, persist-credentials: false}
      - uses: actions/download-artifact@v6
        with: {pattern: mcprove-shard-*, path: shards, merge-multiple: true}
      - uses: ./tools/mcprove
        with:
          args: report shards/*.json --output mcprove-report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with: {name: mcprove-report, path: mcprove-report.html, overwrite: true}
