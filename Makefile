VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)

LINT_VERSION := v2.15.0
LINT := .cache/golangci-lint-$(LINT_VERSION)/golangci-lint
AXE_VERSION := 4.14.1
AXE := .cache/axe-core-$(AXE_VERSION)/node_modules/axe-core/axe.min.js
WASM := GOOS=js GOARCH=wasm
# Without inlining the download is a fifth smaller. Refine's matcher keeps it.
SMALL_WASM := -gcflags=all=-l -gcflags=kafseek/shared/query=
BROWSER_CODE := ./app/... ./shared/...

.PHONY: run build site wasm test lint test-quick test-kafka test-browser bench clean

run: build
	bin/kafseek demo

build: wasm
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/kafseek ./proxy

site: wasm
	rm -rf dist/site
	mkdir -p dist/site
	cp web/*.html web/*.css web/*.js web/*.svg web/*.json web/built/* dist/site/
	gzip -9 -n -k dist/site/app.wasm

# wasm_exec.js must match the compiler, so it is taken from the toolchain at every build.
wasm:
	install -m 644 "$$(go env GOROOT)/lib/wasm/wasm_exec.js" wasm_exec.js
	cp wasm_exec.js web/built/
	$(WASM) go build -trimpath -ldflags '-s -w' $(SMALL_WASM) -o web/built/app.wasm ./app
	go run ./web/flatten web/built/app.wasm

test: lint test-quick test-kafka test-browser

lint: $(LINT)
	@unformatted=$$(gofmt -l app proxy shared test web); \
	if [ -n "$$unformatted" ]; then echo "Run gofmt -w on:"; echo "$$unformatted"; exit 1; fi
	go build ./...
	go vet ./...
	$(WASM) go build $(BROWSER_CODE)
	$(WASM) go vet $(BROWSER_CODE)
	$(LINT) run ./...
	$(WASM) $(LINT) run $(BROWSER_CODE)

$(LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

test-quick:
	go test -race ./app/... ./proxy/... ./shared/... ./web/... ./test/bench/...

test-kafka: build
	go test -race -count=1 -p 1 ./test/kafkatest/... ./test/kafka/...

test-browser: build site $(AXE)
	KAFSEEK_AXE="$(CURDIR)/$(AXE)" go test -count=1 ./test/browser/...

$(AXE):
	npm install --prefix .cache/axe-core-$(AXE_VERSION) --ignore-scripts --no-audit --no-fund axe-core@$(AXE_VERSION)

bench: build
	go run ./test/bench

clean:
	rm -rf bin dist wasm_exec.js web/built/*
