# yaml-language-server: $schema=./schema/manifest.schema.json
#
# A tour of contexts.yml. Each section is optional: a source needs only `mappings` or items, and in a project
# `contexts add` writes `sources` for you. The reference is docs/formats.md.

version: "1"
name: shop
description: The storefront and its API

# What this repo offers to others: a folder of their project, and the files of this repo that it gets.
mappings:
  ".":
    context_source: ./agents/root.md
    description: Conventions for every repo
  src/api:
    context_source: [./agents/api.md, ./agents/sql.md] # several files are joined in order
  packages/*: # a glob over the project's folders
    context_source: ./agents/package.md

# The items that this repo offers: a path, a glob or a list of them for each kind. A folder stands for all below it.
skills: skills # folders with a SKILL.md
rules: rules/*.md
commands: commands
subagents: [subagents/critic.md]
mcp: mcp.json # each of its servers is an item
hooks: hooks/guard.json

# Variants of the mappings, chosen with `contexts update --tag review`. A tag's mapping replaces the root
# mapping for the same folder; the other root mappings stay. Its items join those of the root.
tags:
  review:
    description: Review a change without editing it
    mappings:
      ".":
        context_source: ./agents/review.md
    skills: review/skills

# What this repo installs. Where sources share a folder, their text is stacked in this order.
sources:
  platform:
    url: acme/contexts # owner/repo on GitHub, a git URL, a pasted /tree/ URL, or a relative folder
    version: ^2.1.0 # a semver range over git tags
    path: teams/backend # a folder inside the repo
    tag: review # the tag in use; absent is `default`
    targets: [".", src/api] # absent is every mapping whose folder exists here
    remap:
      src/api: services/api # their folder: ours
  security:
    url: git@git.example.com:security/contexts.git
    ref: main # a branch, git tag or commit, in place of `version`
    tag:
      services/api: review # a tag for each target
    link_as: [AGENTS.md, .github/copilot-instructions.md] # link names for this source alone
  anthropic:
    url: anthropics/skills
    only: [skill:pdf, skill:docx] # kind, kind:name or plugin:name; "!skill:pdf" leaves one out
    as:
      skill:pdf: office-pdf # another name, to settle a clash

# The coding tools that get items. The first `add` of an item writes this.
tools: [claude, codex]

# What a person has approved to run by itself, by hash. `--allow-run` writes this.
allow_run:
  platform:mcp:tracker: 5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03

# This project's own text, stacked last and never offered to others. `name:path` is a file of a source.
local:
  services/api:
    context_source: [platform:guides/payments.md, ./services/api/conventions.md]

# The names that agents read in each target. This is the default.
link_as: [AGENTS.md, CLAUDE.md, GEMINI.md]

# `symlink` (the default), or `copy` for real files, which suits teams with Windows users.
# A map such as `{ web/static: copy }` sets it for some folders.
mode: symlink

# What git gets: `files` (the default) is the rendered text, `all` adds the cache, `none` is nothing.
commit: files

# The repos that `-r` covers, as in `contexts status -r`, and that plans split work by: see docs/fleet.md.
repositories:
  shop: { path: . }
  payments:
    url: acme/payments # `contexts install -r` clones it to ../payments, the default path
    mainBranch: main
    role: service
    dependsOn: [shop] # its worker waits for that repo's
    hints: [refund, invoice] # words by which a spec names it
    context: [docs/payments.md] # files that its workers read
    setup: npm ci # readies a fresh worktree
    test: npm test

# `status` fails if the files from the root down to any target add up to more bytes than this.
budget: 32768

# Which sources this project may and must install. docs/audit.md also covers signatures and fixed refs.
policy:
  allowed_sources: [acme/*, git.example.com/security/**]
  required_sources: git.example.com/security/contexts

# Every owner in an installed tree is an agent. This adds others: see docs/contracts.md.
agents:
  docs-bot:
    owners: [alice] # whom it acts for
    archetype: implementer
    objective: Keep the docs true.
    budget: 4000 # tokens to read
    allow: [/docs/] # gitignore syntax
    deny: [/docs/legal/]
    allow_until_first_merge: [/mkdocs.yml] # ends when an agent of its scope has merged a task
    scope: docs
    requires: [bob] # agents that must have merged a task first
    checks: [npm test]

# What says who owns the code: `tree` or `codeowners`. By default CODEOWNERS does, until an installed node governs code.
owners: tree

# Where specs are, which no agent may write. This is the default.
specs: [/specs/]

# How tasks, plans and runs go: see docs/runs.md.
orchestration:
  runner: codex # or claude, gemini, or one of `runners`
  riskSignals: [migration, payment] # in a spec, any of these adds an adversarial reviewer
  indexes: [docs/README.md] # files that the planner is given
  maxWorkers: 8
  maxPerRepository: 2
  maxFixRounds: 2
  timeout: 1800 # seconds, for each worker and each command
  setup: npm ci
  agentEffort: { default: medium, reviewer: high }

# Programs that stand in for a coding agent: see docs/runners.md.
runners:
  in-house:
    command: [./tools/agent, --quiet]

# `contexts inbox run` answers requests on these repos. Only the default branch's copy counts: see docs/inbox.md.
inbox:
  repos: [acme/shop]
  interval: 60 # seconds between polls
