name: deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

env:
  HULLFORM_STACK: shop
  TF_IN_AUTOMATION: "1"

jobs:
  hullform:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Install hullform
        env:
          REPOSITORY: ${{ vars.HULLFORM_REPOSITORY }}
        run: cargo install --locked --git "$REPOSITORY" hullform
      - name: Reach the cluster
        env:
          CONTENT: ${{ secrets.KUBECONFIG }}
        run: |
          (umask 077 && printenv CONTENT > "$RUNNER_TEMP/kubeconfig")
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      - name: Plan
        run: |
          hullform fmt --check --recursive
          hullform plan --out shop.plan
      - name: Comment
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: hullform show --markdown shop.plan | gh pr comment "$NUMBER" --body-file -
      - name: Apply
        if: github.event_name == 'push'
        run: hullform apply --lock-timeout 10m shop.plan
