version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, revive, unconvert]
  settings:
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
