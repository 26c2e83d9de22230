"""Reading JavaScript and TypeScript with tree-sitter. Knows nothing of trees, runs or verdicts."""
