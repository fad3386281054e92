# SPDX-License-Identifier: GPL-2.0
# make install and make uninstall; see Documentation/install.rst.

PACKAGING := tools/packaging
VERSION := $(shell sed -n 's/.*OPASNC_VERSION "\(.*\)"/\1/p' \
	include/opasnc/version.h)
KVER = $(or $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
	$(KDIR)/include/generated/utsrelease.h 2>/dev/null),$(shell uname -r))

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DOCDIR ?= $(PREFIX)/share/doc/opasnc
UNITDIR ?= $(PREFIX)/lib/systemd/system
MODDIR ?= /lib/modules/$(KVER)/updates

# The system's Wireshark looks only under /usr: in libexec from 4.6 on, and
# before that among its libraries.
ifneq ($(filter /usr /usr/local,$(PREFIX:/=)),)
MULTIARCH = $(filter-out %-redhat-linux,$(shell $(CC) -print-multiarch))
EXTCAPDIRS ?= /usr/$(if $(MULTIARCH),lib/$(MULTIARCH),lib64)/wireshark/extcap \
	/usr/libexec/wireshark/extcap
else
EXTCAPDIRS ?= $(PREFIX)/lib/wireshark/extcap
endif

# What a build leaves among the sources, as arguments to tar.
NOT_SOURCES := $(addprefix --exclude=, \
	'*.[oad]' '.*' probes.h opasnc-capture)

# $(call tool_files,F) calls F with each file's mode, source and destination.
define tool_files
$(call $1,755,tools/opasnc-capture,$(BINDIR)/opasnc-capture)
$(call $1,755,$(PACKAGING)/opasnc-check,$(BINDIR)/opasnc-check)
$(foreach page,$(MAN_PAGES),
$(call $1,644,$(PACKAGING)/$(page).8,$(PREFIX)/share/man/man8/$(page).8))
$(call $1,644,$(PACKAGING)/completion.bash,$(PREFIX)/share/bash-completion/completions/opasnc-capture)
$(foreach unit,$(UNITS),
$(call $1,644,$(PACKAGING)/$(unit),$(UNITDIR)/$(unit)))
$(call $1,644,include/uapi/linux/opasnc.h,$(PREFIX)/include/linux/opasnc.h)
$(foreach page,$(wildcard README Documentation/*.rst Documentation/*.gz),
$(call $1,644,$(page),$(DOCDIR)/$(notdir $(page))))
endef

MAN_PAGES := opasnc-capture opasnc-check
UNITS := opasnc-recorder@.service opasnc-metrics@.service
MODULE = "$(DESTDIR)$(MODDIR)/opasnc_tap.ko"
put = install -D -m $1 $2 "$(DESTDIR)$3"
remove = $(RM) "$(DESTDIR)$3"
depmod = $(if $(DESTDIR),,PATH="$$PATH:/usr/sbin:/sbin" depmod $(KVER))

install: install-module install-tool ## install both [DESTDIR= PREFIX=]

install-tool: tool
	$(call tool_files,put)
	sed -i 's|=/usr/bin/opasnc|=$(BINDIR)/opasnc|' \
		$(UNITS:%="$(DESTDIR)$(UNITDIR)/%")
	set -e; for dir in $(EXTCAPDIRS); do \
		install -d "$(DESTDIR)$$dir"; \
		ln -sfr "$(DESTDIR)$(BINDIR)/opasnc-capture" "$(DESTDIR)$$dir"; \
	done

# Stripping would remove a signature, so it comes first.
install-module: module
	install -D -m 644 opasnc_tap.ko $(MODULE)
	$(if $(INSTALL_MOD_STRIP),strip --strip-debug $(MODULE))
	$(if $(SIGN_KEY),$(KDIR)/scripts/sign-file sha256 \
		"$(SIGN_KEY)" "$(SIGN_CERT)" $(MODULE))
	$(depmod)

install-dkms: DKMSDIR = $(DESTDIR)/usr/src/opasnc-$(VERSION)
install-dkms:
	install -d "$(DKMSDIR)"
	tar -c $(NOT_SOURCES) --mode=u=rwX,go=rX Kbuild include kmod | \
		tar -xC "$(DKMSDIR)" --no-same-owner
	sed 's/@VERSION@/$(VERSION)/' $(PACKAGING)/dkms.conf >"$(DKMSDIR)/dkms.conf"

uninstall: uninstall-module uninstall-tool ## undo make install

uninstall-tool:
	$(call tool_files,remove)
	$(RM) $(EXTCAPDIRS:%="$(DESTDIR)%/opasnc-capture")
	[ ! -d "$(DESTDIR)$(DOCDIR)" ] || \
		rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(DOCDIR)"

uninstall-module:
	$(RM) $(MODULE)
	$(depmod)

# The results are committed, so that installing needs no docutils.
MAN_OUT ?= $(PACKAGING)
man: ## make the man pages again from Documentation/
	set -e; for page in $(MAN_PAGES); do \
		rst2man --halt=warning Documentation/$$page.rst $(MAN_OUT)/$$page.8; \
		sed -i -f $(PACKAGING)/man.sed $(MAN_OUT)/$$page.8; \
	done

.PHONY: install install-tool install-module install-dkms uninstall \
	uninstall-tool uninstall-module man
