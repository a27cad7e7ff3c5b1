# On every pull request: the call scenarios, and the prompt scenarios on recorded
# answers. It needs no key, so it also works for forks.
#
# Copy this file to .github/workflows/. It expects mcprove's source in
# tools/mcprove, as a copy or a submodule, and mcprove.yaml at the top.
name: mcprove
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with: {submodules: true, persist-credentials: false}
      # Install what your server needs here.
      - uses: ./tools/mcprove
        with:
          args: run --answers answers.jsonl --offline --output mcprove-report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with: {name: mcprove-report, path: mcprove-report.html}
