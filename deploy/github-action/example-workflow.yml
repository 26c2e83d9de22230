name: Proof
on: pull_request
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # In your repository, name where Proof Replay is hosted: OWNER/REPOSITORY/deploy/github-action@REF
      - uses: ./deploy/github-action
        with:
          command: npm test
          policy: ${{ contains(github.event.pull_request.labels.*.name, 'refactor') && 'change' || 'fix' }}
