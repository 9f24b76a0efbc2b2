version: "2"
linters:
  default: standard
  enable: [copyloopvar, durationcheck, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, rowserrcheck, testifylint, unconvert, unparam, usetesting, wastedassign]
  exclusions:
    presets: [std-error-handling, comments]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/plumbline/plumbline]
