# The playground and the offline page.

WEB_MODULES := web/node_modules/.installed
OFFLINE_PAGE := dist/oxml-offline.html
PORT ?= 8080
SEEDS ?= 10

.PHONY: web playground lint-web test-web test-web-sequences bench-web

web: $(OFFLINE_PAGE)

playground: web
	$(PYTHON) -m http.server --bind 127.0.0.1 --directory dist/web $(PORT)

lint-web: $(WEB_MODULES) $(ENGINE)
	cd web && $(LINT_TYPESCRIPT)

test-web: lint-web web chromium $(RUNTIME)
	cd web && npx playwright test --project tests

test-web-sequences: web chromium $(RUNTIME)
	cd web && SEEDS=$(SEEDS) STEPS=40 npx playwright test --project=tests sequences

bench-web: web chromium
	cd web && npx playwright test --project benchmarks

# dist/web/ is written in the same step.
$(OFFLINE_PAGE): $(ENGINE) $(WEB_MODULES) web/build.ts web/index.html $(shell find web/src)
	node web/build.ts
