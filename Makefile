# docs/dev/contributing.md describes these targets.

GO ?= go
DIST ?= dist
PREFIX ?= $(HOME)/.local
# Of make package: x86_64 or aarch64.
ARCH := x86_64
# dist/ is rebuilt when any of these changes; Go's cache keeps that cheap.
SOURCES := Makefile go.mod go.sum $(wildcard *.go) $(wildcard build/*.*) \
	$(shell find tool correlate emitter internal cmd -type f ! -name '*_test.go' ! -path '*/testdata/*')

# The late start and the two wrappers are explained in tool/go_runtime.c. netgo and
# osusergo keep Go from calling into the loader, whose lock the program may hold.
LIBRARY_FLAGS := \"-Wl,-T,$(CURDIR)/build/late-start.ld\" \"-Wl,--version-script=$(CURDIR)/build/exports.map\" \
	-Wl,--wrap=sigaction -Wl,--wrap=pthread_create -Wl,-z,nodelete -static-libgcc
# Only GNU ld links with that script. Coming last, this overrides a choice in CC or LDFLAGS.
GNU_LD := -fuse-ld=bfd
comma := ,
# test-sanitizers and coverage set these, for builds of their own. INSTRUMENT has flags that compile and link all the C.
INSTRUMENT :=
STRIP := -s
GO_BUILD := $(GO) build -trimpath -buildvcs=false -tags netgo,osusergo$(TAGS)
UNIT_PACKAGES := ./correlate/... ./emitter/... ./internal/...

.PHONY: all observer demo test quick lint unit mock-cuda lit e2e gate test-fix test-history test-runtimes test-sanitizers coverage \
	jaeger test-jaeger opensearch test-opensearch prometheus test-prometheus bench gpu-bundle test-bundle \
	install package test-install clean
.DELETE_ON_ERROR:

SHIMS := $(patsubst %,$(DIST)/lib/libomptel-%.so,names link ranges mpi exit free early)
PRELOAD_FOLDER := $(DIST)/lib/omptel/before-libasan.so

all: $(DIST)/lib/libomptel.so $(SHIMS) $(PRELOAD_FOLDER) $(DIST)/bin/omptel $(DIST)/lib/libomptel-flang.a observer

# The old file goes first, because Go does not notice a changed linker script.
$(DIST)/lib/libomptel.so: $(SOURCES)
	@LC_ALL=C $(CC) $(LDFLAGS) $(GNU_LD) -Wl,--version 2>/dev/null | grep -q '^GNU ld' || { \
		echo "libomptel.so needs GNU ld, which '$(CC) $(GNU_LD)' does not run:" \
			"install binutils, and do not force another linker" >&2; exit 1; }
	@rm -f $@
	CGO_ENABLED=1 CC="$(strip $(CC) $(INSTRUMENT))" $(GO_BUILD) -buildmode=c-shared \
		-ldflags "$(STRIP) -extldflags '$(LIBRARY_FLAGS) $(LDFLAGS) $(GNU_LD)'" -o $@ .
	@rm -f $(@:.so=.h)

# The shims' calls must be tail calls, so they take none of the user's CFLAGS.
$(DIST)/lib/libomptel-names.so: $(wildcard tool/names/*) tool/names_shim.h tool/observer_requests.h
$(DIST)/lib/libomptel-free.so: tool/free/free.c tool/free_shim.h
$(DIST)/lib/libomptel-link.so: tool/link/link.c
$(DIST)/lib/libomptel-ranges.so: tool/ranges/ranges.c tool/range_shim.h $(wildcard tool/interpose/*)
$(DIST)/lib/libomptel-mpi.so: $(wildcard tool/mpi/* tool/interpose/*) tool/mpi_shim.h
$(DIST)/lib/libomptel-exit.so: tool/exit/exit.c tool/exit_shim.h
$(DIST)/lib/libomptel-early.so: tool/early/early.c
$(SHIMS):
	@mkdir -p $(@D)
	$(CC) -O2 -foptimize-sibling-calls -fno-stack-protector -Wall -Wextra -Werror -shared -fPIC $(STRIP) $(INSTRUMENT) \
		$(filter %.c,$^) $(patsubst %,-Wl$(comma)--version-script=%,$(filter %.map,$^)) -o $@ $(LDFLAGS) -ldl -pthread

$(PRELOAD_FOLDER): $(SHIMS) scripts/preload-folder
	CC="$(CC)" scripts/preload-folder $(DIST)/lib

# It is left out where Valgrind's headers and libraries are missing.
observer:
	@CC="$(CC)" LDFLAGS="$(LDFLAGS)" STRIP="$(STRIP)" scripts/build-observer $(DIST)/lib/omptel/observer

# This goes into the user's program, so it is never instrumented.
$(DIST)/lib/libomptel-flang.a: tool/flang/runtime.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Werror -fPIC -c $< -o $(@:.a=.o)
	@rm -f $@
	$(AR) rcs $@ $(@:.a=.o)
	@rm $(@:.a=.o)

# cmd/omptel/inherited.go explains the tag and -checklinkname.
$(DIST)/bin/omptel: $(SOURCES)
	CGO_ENABLED=0 $(GO_BUILD),inherited -ldflags '-s -w -checklinkname=0' -o $@ ./cmd/omptel
	@touch $@

$(DIST)/examples/%: examples/%.c
	@mkdir -p $(@D)
	scripts/offload-cc -g -O2 -Wall -Wextra -Werror $< -o $@

demo:
	@scripts/setup demo
	@$(MAKE) --no-print-directory all $(DIST)/examples/heat $(DIST)/examples/heat_tuned
	@rm -rf $(DIST)/demo
	$(DIST)/bin/omptel run -o $(DIST)/demo -- $(DIST)/examples/heat
	$(DIST)/bin/omptel report $(DIST)/demo --format html -o $(DIST)/demo/report.html
	cd examples && $(abspath $(DIST))/bin/omptel fix --build '$(CURDIR)/scripts/offload-cc -g -O2 heat.c -o heat' -- ./heat

test:
	@scripts/setup test
	@rm -f dist/left-out
	@$(MAKE) --no-print-directory lint unit lit e2e gate
	@scripts/left-out

# One variant of a test of each kind: constructs, findings, mistakes, the scripted runtime and the mock driver.
QUICK_LIT := constructs/regions.c|findings/heat.test|mistakes/parts.c|scripted/llvm.c|cuda/host_times.c

quick: lint all mock-cuda
	$(GO) test $(UNIT_PACKAGES)
	scripts/lit test/lit --param variants=1 --filter '$(QUICK_LIT)'

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	$(GO) vet -tags jaeger,opensearch,prometheus,runtimes,faults,inherited ./...
	"$$(scripts/go-tool lint golangci-lint)" run
	$(GO) run ./test/style $$(find . -name '*.go' ! -path './dist/*' ! -path '*/testdata/*')
	scripts/c-width
	"$$(scripts/go-tool actionlint actionlint)" examples/ci/github.yml
	scripts/page-lint

unit:
	$(GO) test -race $(UNIT_PACKAGES)

# Does nothing where scripts/setup could not install NVIDIA's tools.
mock-cuda:
	@scripts/mock-cuda

lit: all mock-cuda
	scripts/lit test/lit

e2e: all mock-cuda
	$(GO) test -count=1 -parallel $$(($$(nproc) + 1)) -skip '$(FIX_SUITE)|$(HISTORY_SUITE)' ./test/...

# Each of these builds a program several times, and runs it under the observer.
FIX_SUITE := ^TestFix

test-fix:
	@scripts/setup test
	@$(MAKE) --no-print-directory all
	$(GO) test -count=1 -run '$(FIX_SUITE)' ./test/e2e

# This builds a project with CMake at each of its commits.
HISTORY_SUITE := ^TestGateOverAHistory$$

test-history:
	@scripts/setup test
	@$(MAKE) --no-print-directory all
	$(GO) test -count=1 -run '$(HISTORY_SUITE)' ./test/e2e

gate: all $(DIST)/examples/heat_tuned
	@rm -rf $(DIST)/gate
	$(DIST)/bin/omptel run -q -o $(DIST)/gate -- $(DIST)/examples/heat_tuned
	$(DIST)/bin/omptel diff --config examples/ci/omptel.yaml examples/ci/offload.json $(DIST)/gate

test-runtimes:
	@scripts/setup test
	@$(MAKE) --no-print-directory all mock-cuda
	scripts/test-runtimes

test-sanitizers:
	@scripts/setup test
	@scripts/mock-cuda
	scripts/test-sanitizers

coverage:
	@scripts/setup test
	@scripts/coverage

jaeger:
	@scripts/jaeger

test-jaeger:
	@scripts/setup jaeger
	@$(MAKE) --no-print-directory all
	@scripts/jaeger --install
	$(GO) test -count=1 -tags jaeger ./test/jaeger

opensearch:
	@scripts/jaeger-opensearch

test-opensearch:
	@scripts/setup test
	@scripts/setup jaeger
	@$(MAKE) --no-print-directory all
	$(GO) test -count=1 -timeout 30m -v -tags jaeger,opensearch -run OpenSearch ./test/jaeger

prometheus:
	@scripts/prometheus

test-prometheus:
	@scripts/setup prometheus
	@$(MAKE) --no-print-directory all mock-cuda
	@scripts/prometheus --install
	$(GO) test -count=1 -parallel 3 -tags prometheus ./test/prometheus

# BENCH takes flags, such as BENCH='-only paired -tool /path/to/other.so'.
bench:
	@scripts/setup test
	@$(MAKE) --no-print-directory all mock-cuda
	$(GO) run ./test/bench $(BENCH)

gpu-bundle:
	@scripts/setup test
	@$(MAKE) --no-print-directory all mock-cuda
	scripts/gpu-bundle

test-bundle:
	@scripts/setup test
	@$(MAKE) --no-print-directory all mock-cuda
	scripts/gpu-bundle --no-archive

install: all
	@scripts/install $(DIST) "$(DESTDIR)$(PREFIX)"

package:
	@scripts/package $(ARCH)

test-install:
	@scripts/setup install
	@scripts/package x86_64
	@scripts/package aarch64
	test/install.sh

clean:
	rm -rf $(DIST)
