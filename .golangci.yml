version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, forbidigo, misspell, nilerr, revive, unconvert]
  settings:
    errcheck:
      # These return a refusal that they have already checked.
      exclude-functions:
        - (*github.com/otflash/flash/studio/e2e/flashtest.Workspace).Refused
        - (*github.com/otflash/flash/mcp/mcptest.Agent).Refused
        - github.com/otflash/flash/engine/workspace/enginetest/expect.Refused
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^testing\.(T|B|F|TB)\.Skip(f|Now)?$
          msg: call expect.Missing, which fails in CI
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: var-naming
        - name: context-as-argument
        - name: indent-error-flow
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
