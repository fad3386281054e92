# SPDX-License-Identifier: GPL-2.0
# make deb and make rpm. Each builds in a clean copy of the sources, and with
# KDIR= adds a package of the module, built for that kernel.

MAINTAINER ?= The opasnc project <opasnc@example.org>
RELEASE := opasnc-$(VERSION)
TARBALL := build/$(RELEASE).tar.gz
PREBUILT := $(filter-out file,$(origin KDIR))

# The inner make runs elsewhere, and must not inherit DESTDIR or PREFIX.
PACKAGE_ENV = env -u MAKEFLAGS -u MAKELEVEL -u DESTDIR \
	KDIR="$(if $(PREBUILT),$(abspath $(KDIR)))" \
	SIGN_KEY="$(abspath $(SIGN_KEY))" SIGN_CERT="$(abspath $(SIGN_CERT))"

tarball:
	$(if $(PREBUILT),$(if $(wildcard $(KDIR)/include/generated/utsrelease.h),, \
		$(error KDIR=$(KDIR) does not hold a kernel's headers)))
	mkdir -p build
	tar -czf $(TARBALL) $(NOT_SOURCES) --transform 's|^|$(RELEASE)/|' \
		--owner=0 --group=0 COPYING $(wildcard README) Documentation \
		Kbuild Makefile include kmod tools

DEBIAN := build/deb/$(RELEASE)/debian
DEB_FILL = sed -e 's/@VERSION@/$(VERSION)/; s/@KVER@/$(KVER)/' \
	-e 's/@MODULES@/$(DEB_MODULES)/; s|@MAINTAINER@|$(MAINTAINER)|' \
	-e "s/@DATE@/$$(date -R $${SOURCE_DATE_EPOCH:+-d @$$SOURCE_DATE_EPOCH})/"
DEB_MODULES = opasnc-modules-$(shell echo '$(KVER)' | tr A-Z_ a-z-)

deb: tarball ## Debian packages, in build/ [KDIR=]
	$(RM) -r build/deb
	mkdir build/deb
	tar -xzf $(TARBALL) -C build/deb
	cp -r $(PACKAGING)/debian $(DEBIAN)
	$(DEB_FILL) $(DEBIAN)/changelog.in >$(DEBIAN)/changelog
	$(DEB_FILL) $(DEBIAN)/control.in \
		$(if $(PREBUILT),$(DEBIAN)/modules.control.in) >$(DEBIAN)/control
	$(DEB_FILL) $(DEBIAN)/modules.script.in | \
		tee $(DEBIAN)/$(DEB_MODULES).postinst >$(DEBIAN)/$(DEB_MODULES).postrm
	cd $(DEBIAN)/.. && $(PACKAGE_ENV) dpkg-buildpackage -b -nc -uc
	mv build/deb/*.deb build

# On Debian, rpm's database knows none of the packages that building needs.
RPMFLAGS ?= $(if $(wildcard /etc/debian_version), \
	--nodeps --dbpath $(CURDIR)/build/rpm/db)

rpm: tarball ## RPM packages, in build/ [KDIR=]
	$(RM) -r build/rpm
	$(PACKAGE_ENV) rpmbuild -bb $(RPMFLAGS) -D '_topdir $(CURDIR)/build/rpm' \
		-D '_sourcedir $(CURDIR)/build' -D 'opasnc_version $(VERSION)' \
		$(if $(PREBUILT),-D 'kver $(KVER)') $(PACKAGING)/opasnc.spec
	mv build/rpm/RPMS/*/*.rpm build

.PHONY: tarball deb rpm
