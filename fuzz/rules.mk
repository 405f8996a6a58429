.PHONY: fuzz

FUZZ_SECONDS ?= 1200
FUZZ := .venv/.fuzz

# The corpus in build/fuzz grows from run to run. Any finding of this run fails the target.
fuzz: $(FUZZ)
	rm -rf build/fuzz/findings
	$(BIN)/python -m fuzz build/fuzz --seconds $(FUZZ_SECONDS)
	@! grep -ra '' build/fuzz/findings

$(FUZZ): $(DEV)
	$(BIN)/pip install --quiet --editable '.[fuzz]'
	touch $@
