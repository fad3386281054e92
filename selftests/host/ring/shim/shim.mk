# SPDX-License-Identifier: GPL-2.0
# For a program that holds the module's ring: include this after common.mk,
# depend on $(SHIM_DEPS), and compile $(SHIM_SOURCES) with $(SHIM_CFLAGS).

SHIM := $(TOP)/selftests/host/ring/shim
SHIM_SOURCES := $(SHIM)/shim.c $(addprefix $(TOP)/kmod/,record.c ring.c tap.c)
# For one that reads jobs' queues too.
SHIM_QUEUE := $(SHIM)/job.c $(SHIM)/job.h $(TOP)/kmod/hfi1/queue.c
SHIM_CFLAGS := -fno-strict-aliasing -pthread -I$(TOP) -I$(TOP)/kmod \
	-I$(OUTPUT)/shim -include $(SHIM)/shim.h

# shim.h stands for all of these, so they are empty.
SHIM_HEADERS := $(patsubst %,$(OUTPUT)/shim/linux/%.h,cpu cpumask irq_work \
	ktime log2 mm mutex percpu poll rculist sched sched/signal sizes slab smp \
	spinlock topology vmalloc)
SHIM_DEPS := $(SHIM_SOURCES) $(SHIM_HEADERS) $(SHIM)/shim.h \
	$(wildcard $(TOP)/kmod/*.h $(TOP)/kmod/*/*.h) \
	$(wildcard $(TOP)/include/*/*.h $(TOP)/include/*/*/*.h)

$(SHIM_HEADERS):
	@mkdir -p $(@D) && touch $@
