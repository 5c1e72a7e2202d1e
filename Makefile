FUZZTIME ?= 5m
BENCH ?=
CHAOS ?=

# The first run their tests again on PostgreSQL. The second has a test that needs it, so it runs only then.
ALSO_ON_POSTGRES = ./storage/... ./oauthflow/... ./conversation/...
NEEDS_POSTGRES = valet/channel/whatsapp

.PHONY: test setup lint conformance chaos bench fuzz dist test-dist

# Go's test cache cannot see a change in Node, Python or PostgreSQL, hence -count=1.
# withpostgres is built with -race only to reuse what the line before compiled.
test: lint
	go test -race -count=1 -tags integration $$(go list -e -tags integration ./... | grep -vx $(NEEDS_POSTGRES))
	go run -race ./storage/pgtest/withpostgres go test -race -count=1 -tags integration $(ALSO_ON_POSTGRES) $(NEEDS_POSTGRES)

setup:
	@scripts/setup

lint: setup
	@files=$$(gofmt -l $$(go list -e -tags integration -f '{{.Dir}}/*.go' ./...)) && \
		{ test -z "$$files" || { printf 'Run gofmt -w on:\n%s\n' "$$files"; false; }; }
	go vet -tags integration ./...
	.tools/bin/golangci-lint run --allow-serial-runners ./...

conformance: setup
	go test -count=1 -v -tags integration ./e2e/conformance/

chaos: setup
	go run ./e2e/chaos $(CHAOS)

bench:
	go run ./bench $(BENCH)

fuzz:
	scripts/fuzz $(FUZZTIME)

dist:
	scripts/dist

test-dist: setup
	go test -count=1 -timeout 30m -tags integration ./packaging -release
