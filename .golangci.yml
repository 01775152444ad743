version: "2"
run:
  build-tags: [soak]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [errorlint, gocritic, revive, lll, unconvert, unparam]
  settings:
    lll:
      line-length: 150
      tab-width: 4
    errcheck:
      # Diagnostics and dumps: there is nowhere left to report that they failed.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [comments, std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
