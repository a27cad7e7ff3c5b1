# Once a week: the prompt scenarios on the live model, which may have changed
# while the server has not. The fresh answers are kept, ready to commit.
#
# Copy this file to .github/workflows/, and add the secret ANTHROPIC_API_KEY. It
# expects mcprove's source in tools/mcprove, and mcprove.yaml at the top.
name: mcprove on live models
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with: {submodules: true, persist-credentials: false}
      # Install what your server needs here.
      - uses: ./tools/mcprove
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          args: >-
            run --answers answers.jsonl --refresh --diagnose --max-requests 2000
            --output mcprove-run.json --output mcprove-report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: mcprove-live
          path: |
            answers.jsonl
            mcprove-run.json
            mcprove-report.html
