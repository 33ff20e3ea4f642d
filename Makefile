# A front for CMake. Extra options: make CMAKE_OPTIONS=-DRENSHA_CUDA=OFF
BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || echo 4)
CMAKE_OPTIONS ?=

.PHONY: all demo test bench lint clean

all:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) $(CMAKE_OPTIONS) --log-level=NOTICE
	@cmake --build $(BUILD) --parallel $(JOBS)

demo: all
	$(BUILD)/demo $(BUILD)/demo.png

test: all
	$(BUILD)/rensha-tests

bench: all $(BUILD)/venv/ready
	$(BUILD)/venv/bin/python -m bench --build $(BUILD) $(BENCH_OPTIONS)

lint: all $(BUILD)/venv/ready
	scripts/lint $(BUILD)

$(BUILD)/venv/ready: bench/requirements.txt
	@scripts/install-packages develop
	python3 -m venv $(BUILD)/venv
	$(BUILD)/venv/bin/pip install --quiet -r $<
	@touch $@

clean:
	rm -rf $(BUILD)
