GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .tools/golangci-lint

.PHONY: build dist setup demo test lint soak bench experiments benchmarks gpu-bundle

LINKS := weft-clang weft-clang++ weft-cc weft-c++

build:
	go build -o bin/weft ./cmd/weft
	for name in $(LINKS); do ln -sf weft bin/$$name || exit; done

# The archive is named for the version that the binary reports, and has the licences of what is linked in.
STAGE := dist/stage

dist:
	rm -rf $(STAGE)
	CGO_ENABLED=0 go build -trimpath -buildvcs=auto -o $(STAGE)/bin/weft ./cmd/weft
	for name in $(LINKS); do ln -s weft $(STAGE)/bin/$$name || exit; done
	mkdir $(STAGE)/completions $(STAGE)/licenses
	cp -R LICENSE README.md docs examples $(STAGE)
	for shell in bash zsh fish; do $(STAGE)/bin/weft completion $$shell > $(STAGE)/completions/weft.$$shell || exit; done
	CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/weft | sort -u | \
		while read -r path dir; do cat "$$dir"/LICENSE* > "$(STAGE)/licenses/$$(echo $$path | tr / _)" || exit; done
	root=$$(go env GOROOT); [ ! -f "$$root/LICENSE" ] || cat "$$root/LICENSE" > $(STAGE)/licenses/go
	name=weft-$$($(STAGE)/bin/weft version | awk '{ sub("/", "-", $$NF); print $$3 "-" $$NF }') && \
		tar -czf "dist/$$name.tar.gz" -C $(STAGE) --owner 0 --group 0 --sort name --transform "s,^\.,$$name,S" . && \
		rm -rf $(STAGE) && echo "dist/$$name.tar.gz"

setup: $(GOLANGCI_LINT)
	@scripts/setup test

demo: build
	@scripts/setup demo
	bin/weft run --compare -fweft-strict -Rpass=weft-p examples/demo/matmul.c

test: lint
	WEFT_TEST_REQUIRE_TOOLS=1 go test -timeout 30m ./...

lint: setup
	go vet -tags soak ./...
	$(GOLANGCI_LINT) run ./...
	C_INCLUDE_PATH="$$(mpicc.openmpi --showme:incdirs | tr ' ' :)" scripts/lint-c

FUZZTIME := 15m

soak: setup
	@scripts/setup soak
	WEFT_TEST_REQUIRE_TOOLS=1 go test -tags soak -timeout 12h ./...
	go test -run '^$$' -fuzz FuzzRead -fuzztime $(FUZZTIME) -fuzzminimizetime 2s ./frontend/llvm
	go test -run '^$$' -fuzz FuzzSource -fuzztime $(FUZZTIME) -fuzzminimizetime 2s ./frontend/cilk/rewrite

# docs/performance.md explains these.
PAGE := docs/performance.md
SUITES := everyday untuned kernels ceilings
COMPILERS := weft weft-1 polly gcc
ROUNDS := 3

bench: setup
	@scripts/setup bench
	WEFT_TEST_REQUIRE_TOOLS=1 go test ./bench -v -count 1 -timeout 12h -run '^TestWriteReport$$' -args -report '$(PAGE)' \
		-suites '$(SUITES)' -compilers '$(COMPILERS)' -rounds '$(ROUNDS)' \
		-sources '$(strip $(SOURCES))' -flags '$(FLAGS)' -check-flags '$(CHECK_FLAGS)'

# docs/workbench.md explains these. An empty PASSES or PROGRAMS means all.
PASSES :=
PROGRAMS :=
RESULTS := experiments

experiments: SUITES := everyday unseen kernels layout
experiments: ROUNDS := 5
experiments: build
	@scripts/setup demo
	WEFT_TEST_REQUIRE_TOOLS=1 go test ./bench -v -count 1 -timeout 48h -run '^TestWriteExperiments$$' -args -results '$(RESULTS)' \
		-suites '$(SUITES)' -passes '$(PASSES)' -programs '$(PROGRAMS)' -rounds '$(ROUNDS)' \
		-sources '$(strip $(SOURCES))' -flags '$(FLAGS)'

benchmarks: setup
	@scripts/setup bench
	WEFT_TEST_REQUIRE_TOOLS=1 go test -run '^$$' -bench . -timeout 2h ./bench/...

gpu-bundle: build
	@scripts/setup test
	rm -rf gpu-bundle
	bench/gpu/build bin/weft gpu-bundle

$(GOLANGCI_LINT):
	GOBIN='$(CURDIR)/.tools' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
