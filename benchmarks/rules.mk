.PHONY: bench bench-all

# The speed table, each row at the size of its target. For one row: make bench ARGS='--rows check'
bench: $(DEV)
	$(BIN)/python -m benchmarks.ratios $(ARGS)

# The table at every size and on the real documents, then growth with the input, then large files.
bench-all: $(DEV)
	$(BIN)/python -m benchmarks.ratios --sizes 1KB 200KB 1MB 8MB real
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.large_files

# One topic's benchmark: `make bench-streaming` runs benchmarks/streaming.py.
bench-%: $(DEV)
	$(BIN)/python -m benchmarks.$* $(ARGS)
