version: "2"
run:
  build-tags: [jaeger, opensearch, faults]
linters:
  default: standard
  enable: [depguard, errorlint, misspell, unconvert, unparam]
  settings:
    misspell:
      mode: restricted
    # Imports point one way: a package may import only from the layers above its own.
    depguard:
      rules:
        reading:
          list-mode: lax
          files: ["**/internal/text/*.go", "**/internal/version/*.go", "**/internal/launch/*.go", "**/internal/journal/*.go", "!$test"]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        interpreting:
          list-mode: lax
          files: ["**/internal/origin/*.go", "**/correlate/*.go", "**/internal/locate/*.go", "**/internal/otlp/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        pipeline:
          list-mode: lax
          files: ["**/internal/runs/*.go", "**/internal/trace/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        totals:
          list-mode: lax
          files: ["**/internal/profile/*.go", "**/internal/findings/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp,
            omptel/internal/runs, omptel/internal/trace]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        consumers:
          list-mode: lax
          files: ["**/emitter/*.go", "**/internal/baseline/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp,
            omptel/internal/runs, omptel/internal/trace, omptel/internal/profile, omptel/internal/findings]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        formats:
          list-mode: lax
          files: ["**/internal/compare/*.go", "**/internal/timeline/*.go", "**/internal/perfetto/*.go", "**/internal/pprof/*.go", "**/internal/dump/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp,
            omptel/internal/runs, omptel/internal/trace, omptel/internal/profile, omptel/internal/findings,
            omptel/emitter, omptel/internal/baseline]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        reports:
          list-mode: lax
          files: ["**/internal/report/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp,
            omptel/internal/runs, omptel/internal/trace, omptel/internal/profile, omptel/internal/findings,
            omptel/emitter, omptel/internal/baseline, omptel/internal/compare, omptel/internal/timeline,
            omptel/internal/perfetto, omptel/internal/pprof, omptel/internal/dump]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        checks:
          list-mode: lax
          files: ["**/internal/doctor/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp,
            omptel/internal/runs, omptel/internal/trace, omptel/internal/profile, omptel/internal/findings,
            omptel/emitter, omptel/internal/baseline, omptel/internal/compare, omptel/internal/timeline,
            omptel/internal/perfetto, omptel/internal/pprof, omptel/internal/dump, omptel/internal/report]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
        wiring:
          list-mode: lax
          files: ["**/internal/live/*.go", "**/internal/cli/*.go", "!$test"]
          allow: [
            omptel/internal/text, omptel/internal/version, omptel/internal/launch, omptel/internal/journal,
            omptel/internal/origin, omptel/correlate, omptel/internal/locate, omptel/internal/otlp,
            omptel/internal/runs, omptel/internal/trace, omptel/internal/profile, omptel/internal/findings,
            omptel/emitter, omptel/internal/baseline, omptel/internal/compare, omptel/internal/timeline,
            omptel/internal/perfetto, omptel/internal/pprof, omptel/internal/dump, omptel/internal/report,
            omptel/internal/doctor]
          deny: [{pkg: omptel/, desc: not of an earlier layer}, {pkg: C$, desc: only the root package and tool use cgo}]
