version: 1
agents: [claude, codex@0.177.3]
blocks:
  - shell: git push --force
  - read: .env
  - write: package-lock.json
allows:
  - shell: git status
context:
  - Write the test first
mcp:
  - { server: versions, tool: next, input: { from: 1.2.0, by: 1 }, result: 1.30 }
commands:
  review: { args: HEAD~1 }
config: { harbour: Hamburg, PORT: 8080 }
needs: [uvx]
maxAddedTokens: 500
ignore:
  - { code: slow-hook, part: lint.sh, agent: claude, reason: It runs the whole linter. }
