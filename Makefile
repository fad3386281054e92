# SPDX-License-Identifier: GPL-2.0

KDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL ?= 6.1
KERNELS ?= 6.1 6.1-rt 6.12 newest

# Debian's names for what building needs, and for what testing adds to that.
BUILD_PACKAGES := build-essential pkg-config libnl-genl-3-dev libmnl-dev \
	libbpf-dev libkmod-dev libarchive-dev zlib1g-dev libncurses-dev
TEST_PACKAGES := xz-utils zstd bzip2 lz4 \
	git rsync python3 python3-docutils tshark tcpdump time tmux sparse \
	shellcheck clang-format clang-tidy libibverbs-dev systemd

all: module tool ## build opasnc_tap.ko and tools/opasnc-capture [KDIR=]

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tool:
	$(MAKE) -C tools

setup:
	@selftests/lab/setup install $(BUILD_PACKAGES) $(TEST_PACKAGES)

lint: setup ## run the linters and the type checkers [FILES=]
	@selftests/lint $(FILES)

format: setup ## let clang-format rewrite the code, then lint it [FILES=]
	@selftests/lint --fix $(FILES)

SANITIZED := decode files fuzz:found.sh report

check: setup ## run the selftests that need no guest
	@selftests/run --host
	@$(MAKE) -sC selftests/bench native

test: setup ## run the linters and the selftests, on 6.1 and 6.12
	@JOBS=4 selftests/run --sanitize $(SANITIZED)
	@selftests/run --lint

test-kernels: setup ## run the capture tests on every kernel that the lab has
	@selftests/lab/module oldest -s
	@selftests/run $(KERNELS:%=--kernel %) capture fabric jobs
	@selftests/lab/setup opx-2.1
	@selftests/run --lab '--append ALL=1' jobs:ranks.sh
	@selftests/run --lab '--append ALL=1 --append OPX=opx-2.1' jobs:ranks.sh
	@selftests/run --lab '--append STEP=1 --append RING=262144' fabric:paths.sh

drill: SEED ?= $(shell shuf -n 1 -i 1-9999)
drill: FAULTS ?= all
drill: setup ## plant faults in the lab, and score the report [SEED=] [FAULTS=]
	@selftests/run --lab '--append SEED=$(SEED) --append DRILL=$(FAULTS)' drill; status=$$?; \
		cat build/selftests/plain/logs/drill-1.d/drill/score; exit $$status

stress: setup ## debug kernels, faults, careless readers and fuzzing; takes hours
	@selftests/guest/stress/run
	@selftests/host/fuzz/run

coverage: setup ## how many lines of the module and the tool the tests reach
	@selftests/guest/stress/coverage

bench: setup ## measure against the peers, into build/bench.tsv [CASES=]
	@selftests/bench/run $(CASES)

demo: setup ## capture a fabric in the lab into out.erf, and show it
	@selftests/demo

shell: setup tool ## a prompt in the lab, with the fabric up [KERNEL=]
	@selftests/lab/module $(KERNEL) -s
	@selftests/lab/run --kernel $(KERNEL) --shell

clean: ## remove what was built; the lab's cache stays
	$(MAKE) -C tools clean
	$(RM) -r build Module.symvers modules.order opasnc_tap.*
	find . -name '*.o' -delete -o -name '.*.cmd' -delete

include tools/packaging/install.mk tools/packaging/packages.mk

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 14

.PHONY: all module tool setup lint format check test test-kernels stress \
	drill coverage bench demo shell clean help
