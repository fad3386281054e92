# SPDX-License-Identifier: GPL-2.0

obj-m := opasnc_tap.o
opasnc_tap-y := $(addprefix kmod/, \
	main.o adapter.o capture.o chardev.o filter.o hotplug.o netlink.o \
	owner.o record.o ring.o tap.o \
	$(addprefix hfi1/, \
		chip.o context.o dma.o driver.o hook.o layout.o owners.o \
		pio.o queue.o receive.o sdma.o send.o user.o))

ccflags-y := -I$(src)/include -I$(src)/include/uapi -I$(src)/kmod -I$(obj)/kmod

# Each PROBE_x section of probes.c that compiles becomes HAVE_x.
quiet_cmd_probe = PROBE   $@
      cmd_probe = for p in $$(sed -n 's/^.ifdef PROBE_//p' $<); do \
	if said=$$(LC_ALL=C $(CC) $(c_flags) -w -fdiagnostics-color=never \
		   -DPROBE_$$p -fsyntax-only $< 2>&1); then \
		printf '\043define HAVE_%s\n' $$p; \
	elif ! echo "$$said" | grep -m 1 error: | \
	       grep -q 'probes\.c:[0-9:]* error:'; then \
		echo "$$said" >&2; \
		echo "the probe $$p cannot be compiled: is this the kernel's own compiler?" >&2; \
		rm $@; exit 1; \
	fi; done >$@

$(obj)/kmod/probes.h: $(src)/kmod/probes.c $(objtree)/.config
	$(call cmd,probe)

$(addprefix $(obj)/,$(opasnc_tap-y)): $(obj)/kmod/probes.h
clean-files := kmod/probes.h
