version: "2"
run:
  build-tags: [e2e, entrain_bind, entrain_build, entrain_describe, entrain_load, entrain_replay]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nolintlint, revive, unconvert]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
        - name: error-return
        - name: error-naming
        - name: indent-error-flow
        - name: receiver-naming
        - name: var-naming
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
