version: "1"
# Copies, since a checkout on Windows may have no links.
mode: copy
local:
  ".": { context_source: ./docs/contributing.md }
sources:
  skills:
    url: ./.agents
tools: [claude, codex]
