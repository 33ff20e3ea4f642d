# A front for CMake. Extra options: make CMAKE_OPTIONS=-DRENSHA_CUDA=OFF
BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || echo 4)
CMAKE_OPTIONS ?=
CASES ?= *
SECONDS ?= 60
PREFIX ?= /usr/local

# Where CMake is put if the system's is too old.
TOOLS = $(abspath $(BUILD))/tools
export PATH := $(TOOLS)/bin:$(PATH)

VENV = $(abspath $(BUILD))/venv
WHEEL = $(abspath $(BUILD))/wheel
PYTEST = RENSHA_BUILD=$(abspath $(BUILD)) $(VENV)/bin/python -m pytest -q

.PHONY: all python install wheel demo test test-c test-python test-wheel test-threads fuzz survey bench lint clean

all:
	@scripts/install-packages build
	@scripts/install-cmake $(TOOLS)
	@cmake -S . -B $(BUILD) $(CMAKE_OPTIONS) --log-level=NOTICE
	@cmake --build $(BUILD) --parallel $(JOBS)

# Adds the package to the build, for PYTHONPATH=build/python.
python: all $(VENV)/ready
	@cmake -S . -B $(BUILD) -DRENSHA_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python --log-level=NOTICE
	@cmake --build $(BUILD) --parallel $(JOBS)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

# The sdist, and from it the wheel, in build/dist.
wheel: $(VENV)/ready
	@scripts/install-packages build
	rm -rf $(WHEEL) $(BUILD)/dist && mkdir $(WHEEL) $(BUILD)/dist
	TMPDIR=$(WHEEL) CMAKE_ARGS="$(CMAKE_OPTIONS)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) \
	    $(VENV)/bin/python -m build --config-setting build-dir=build --outdir $(WHEEL)
	mv $(WHEEL)/*.tar.gz $(BUILD)/dist
	PATH="$(VENV)/bin:$$PATH" python scripts/wheel/bundle.py $(WHEEL)/*.whl $(BUILD)/dist

demo: all
	$(BUILD)/demo $(BUILD)/demo.png

test: test-c test-python

test-c: all
	@scripts/install-packages test
	$(BUILD)/rensha-tests '$(CASES)'

test-python: python
	PYTHONPATH=$(abspath $(BUILD))/python $(PYTEST) tests/python tests/files tests/packaging/test_install.py

test-wheel: wheel
	$(PYTEST) tests/packaging/test_wheel.py

# These two have a build of their own.
test-threads:
	TSAN_OPTIONS=die_after_fork=0:suppressions=$(abspath tests/races.txt) $(MAKE) test-c BUILD=$(BUILD)-threads \
	    CMAKE_OPTIONS="-DRENSHA_CUDA=OFF -DRENSHA_AVX=OFF -DRENSHA_SANITIZE=thread $(CMAKE_OPTIONS)"

fuzz:
	@scripts/install-packages fuzz
	$(MAKE) BUILD=$(BUILD)-clang CMAKE_OPTIONS="-DCMAKE_C_COMPILER=clang-22 -DRENSHA_CUDA=OFF $(CMAKE_OPTIONS)"
	cmake --build $(BUILD)-clang --parallel $(JOBS) --target rensha-fuzz
	tests/fuzz/run $(BUILD)-clang $(SECONDS)

survey: python
	PYTHONPATH=$(abspath $(BUILD))/python $(VENV)/bin/python -m bench.survey --build $(BUILD) -o $(BUILD)/survey "$(PHOTOS)"

bench: python
	PYTHONPATH=$(abspath $(BUILD))/python $(VENV)/bin/python -m bench --build $(BUILD) $(BENCH_OPTIONS)

lint: python
	@scripts/install-packages develop
	scripts/lint $(BUILD)

$(VENV)/ready: scripts/requirements.txt bench/requirements.txt
	@scripts/install-packages python
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet -r $<
	@touch $@

clean:
	rm -rf $(BUILD)
