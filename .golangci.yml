version: "2"
run:
  build-tags: [realhbase]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^any$
          msg: name the type
    gocritic:
      disabled-checks: [mapKey] # test tables use spaces in keys on purpose
    misspell:
      locale: UK
      # Go, Maven and HBase spell these their own way.
      ignore-rules: [artifact, behavior, canceled, color, initialization, serialized, initialized]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
