GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint

.PHONY: build setup demo test lint soak bench benchmarks gpu-bundle

build:
	go build -o bin/weft ./cmd/weft
	ln -sf weft bin/weft-cc
	ln -sf weft bin/weft-c++

setup: $(GOLANGCI_LINT)
	@scripts/setup test

demo: build
	@scripts/setup demo
	@examples/demo/compare bin/weft

test: lint
	WEFT_TEST_REQUIRE_TOOLS=1 go test -timeout 30m ./...

lint: setup
	go vet -tags soak ./...
	$(GOLANGCI_LINT) run ./...
	C_INCLUDE_PATH="$$(mpicc.openmpi --showme:incdirs | tr ' ' :)" scripts/lint-c

soak: setup
	@scripts/setup soak
	WEFT_TEST_REQUIRE_TOOLS=1 go test -tags soak -timeout 12h ./...

# docs/performance.md explains these.
PAGE := docs/performance.md
SUITES := everyday unseen kernels ceilings
COMPILERS := weft weft-1 polly gcc
ROUNDS := 3

bench: setup
	@scripts/setup bench
	WEFT_TEST_REQUIRE_TOOLS=1 go test ./bench -v -count 1 -timeout 12h -run '^TestWriteReport$$' -args -report '$(PAGE)' \
		-suites '$(SUITES)' -compilers '$(COMPILERS)' -rounds '$(ROUNDS)' \
		-sources '$(strip $(SOURCES))' -flags '$(FLAGS)' -check-flags '$(CHECK_FLAGS)'

benchmarks: setup
	@scripts/setup bench
	WEFT_TEST_REQUIRE_TOOLS=1 go test -run '^$$' -bench . -timeout 2h ./bench/...

gpu-bundle: build
	@scripts/setup test
	rm -rf gpu-bundle
	bench/gpu/build bin/weft gpu-bundle

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/.tools' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
