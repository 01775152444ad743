GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint

.PHONY: build setup demo test lint soak bench gpu-bundle

build:
	go build -o bin/weft ./cmd/weft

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
	scripts/lint-c

soak: setup
	WEFT_TEST_REQUIRE_TOOLS=1 go test -tags soak -timeout 12h ./...

bench: setup
	@scripts/setup bench
	WEFT_TEST_REQUIRE_TOOLS=1 go test -run '^$$' -bench . -timeout 2h ./bench/...

gpu-bundle: build
	@scripts/setup test
	rm -rf gpu-bundle
	bench/gpu/build bin/weft gpu-bundle

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/.tools' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
