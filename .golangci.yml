version: "2"
run:
  build-tags: [integration]
linters:
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usetesting
  settings:
    misspell:
      locale: ""
      ignore-rules: [spanisch] # German.
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
