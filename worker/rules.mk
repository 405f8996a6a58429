# The edge worker.

PORT ?= 8787
EDGE := dist/edge/.built
WORKER_TOOLS := worker/node_modules/.installed

.PHONY: edge edge-bundle lint-edge test-edge bench-edge

edge: $(EDGE)
	@echo "listening on http://127.0.0.1:$(PORT)/mcp" >&2
	@exec worker/node_modules/.bin/workerd serve dist/edge/config.capnp --socket-addr http=127.0.0.1:$(PORT)

edge-bundle: $(EDGE)

lint-edge: $(WORKER_TOOLS)
	cd worker && $(LINT_TYPESCRIPT)

# The conformance tool that tests/protocol runs is among the worker's packages.
test-edge: lint-edge $(EDGE) $(DEV)
	$(BIN)/pytest -n 2 --dist loadfile tests/edge tests/protocol

bench-edge: $(EDGE) $(DEV)
	node worker/bundle/main.ts build/edge-from-source --from-source
	$(BIN)/python -m benchmarks.edge

$(EDGE): $(ENGINE) $(WORKER_TOOLS) worker/wrangler.json $(wildcard worker/src/* worker/bundle/*)
	@$(ONE_AT_A_TIME) 'node worker/bundle/main.ts $(@D)'
