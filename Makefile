# The everyday commands. CMake does the building; `make help` lists the goals and these variables.

TARGET = kernels## what to fuzz: kernels, NAME@VERSION, NAME@system, NAME@PATH or a plug-in
ENGINE = libfuzzer## libfuzzer or afl
TIME = 30## seconds of fuzzing in all
JOBS = 1## fuzzing processes
OUT = campaigns/$(subst /,_,$(TARGET))## the campaign's folder (campaigns/TARGET)
OP =## operators for `make fuzz`; none means all
TESTS = .## a regular expression that picks test programs
CHECKS =## the checks for `make lint`; none means all
BENCH_ARGS =## options for bench/run.py
PREFIX = /usr/local## where `make install` puts Rankle
SETUP = yes## no leaves the machine's packages alone
RANKLE_ONNX_TESTS ?=## ONNX's node tests, as a folder or an archive; none fetches them from conda-forge

export RANKLE_ONNX_TESTS
setup = $(if $(filter no,$(SETUP)),:,scripts/setup.sh)
quoted = '$(subst ','\'',$1)'

.NOTPARALLEL:
.PHONY: all fuzz harnesses seeds test test-targets test-programs lint bench install package clean help

all: ## build build/bin/rankle
	@$(setup) build
	@test -f build/build.ninja || cmake --preset default -DBUILD_TESTING=OFF
	@cmake --build build

# Status 1 from rankle means findings. Make has only success and failure, so its failure is kept for faults.
define fuzz
	@$(setup) build $(filter afl,$(ENGINE)) $(if $(filter pytorch@system,$(TARGET)),pytorch)
	@build/bin/rankle fuzz $(foreach op,$1,$(call quoted,$(op))) --target $(call quoted,$(TARGET)) \
	  --engine $(call quoted,$(ENGINE)) --time $(call quoted,$(TIME)) --jobs $(call quoted,$(JOBS)) \
	  --out $(call quoted,$(OUT)); status=$$?; test $$status = 1 || exit $$status; \
	  echo "rankle exited with 1, which means that it has findings; to make, that is not an error."
endef

fuzz-%: all ## fuzz one operator and triage what fails: fuzz-index_select, fuzz-onnx::Min
	$(call fuzz,$*)

fuzz: all ## fuzz the operators in OP
	$(call fuzz,$(OP))

harnesses: ## build a program for each operator, in build/libfuzzer/bin and build/afl/bin
	@$(setup) build afl
	cmake --preset libfuzzer && cmake --build --preset libfuzzer
	cmake --preset afl && cmake --build --preset afl

seeds: all ## write corpus/ and dictionaries/ again
	@cmake --build build --target seeds

test-programs: all ## build the tests and the injected faults, and run nothing
	@$(setup) test
	@cmake --preset default -DBUILD_TESTING=ON >/dev/null
	@cmake --build build --target tests/all faults

test: test-programs ## run the tests that need no outside library
	@RANKLE_ONNX_TESTS=$$(scripts/onnx_tests.sh build $(call quoted,$(SETUP))) && \
	  scripts/test.sh build --label-exclude targets --tests-regex $(call quoted,$(TESTS))

test-targets: test-programs ## run the tests that install real libraries, with micromamba, mamba or conda
	@$(setup) targets
	@scripts/test.sh build --label-regex targets --tests-regex $(call quoted,$(TESTS))

lint: all ## check the format, types and style of all sources
	@$(setup) lint
	@cmake --preset default -DBUILD_TESTING=ON >/dev/null
	@scripts/lint.sh build $(CHECKS)

bench: all ## run the benchmarks
	@$(setup) bench afl
	bench/run.py $(BENCH_ARGS)

install: all ## install under PREFIX, or DESTDIR and PREFIX
	cmake --install build --prefix $(call quoted,$(PREFIX))

package: all ## make a Debian package in build/
	@$(setup) package
	cpack --config build/CPackConfig.cmake -B build

clean: ## remove build/, and keep campaigns and installed libraries
	rm -rf build

help: ## list the goals and variables
	@echo Goals:
	@awk -F '## ' '/^[a-z%-]+:.*## / { sub(/:.*/, "", $$1); sub(/%/, "OP", $$1); printf "  %-14s%s\n", $$1, $$2 }' Makefile
	@echo Variables:
	@awk -F '## ' '/^[A-Z_]+ \??=.*## / { split($$1, word, " "); printf "  %-19s%s%s\n", word[1], $$2, \
	  word[3] ~ /^[^$$]*[a-z0-9]$$/ ? " (" word[3] ")" : "" }' Makefile
