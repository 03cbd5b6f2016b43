# Copy this to .github/workflows/rerun.yml in a clone of sandpaper. See docs/rerun.md.
name: rerun

on:
  schedule:
    - cron: "17 3 1 */3 *" # each quarter
  workflow_dispatch:

permissions:
  contents: read

concurrency: rerun

jobs:
  rerun:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Name the run
        run: echo "RUN=$(date -u +%F)" >> "$GITHUB_ENV"
      - name: Collect and build
        shell: bash # with pipefail, so that tee hides no failure
        env:
          GITHUB_TOKEN: ${{ github.token }}
          NVD_API_KEY: ${{ secrets.NVD_API_KEY }} # optional
        run: make rerun RUN="$RUN" | tee report.txt
      - name: Show the report
        if: ${{ !cancelled() }}
        run: sed 's/^/    /' report.txt >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the run
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: run-${{ env.RUN }}
          path: |
            report.txt
            data/${{ env.RUN }}
            figures/${{ env.RUN }}
            build/${{ env.RUN }}
