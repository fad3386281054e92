# SPDX-License-Identifier: GPL-2.0
# Built by "make rpm", which defines opasnc_version and, with KDIR=, kver.

%global debug_package %{nil}
%global _build_id_links none
# Some releases of rpm would strip the module, and its signature with it.
%global __strip /bin/true
%global dkms_module -m opasnc -v %{version}

Name:		opasnc
Version:	%{opasnc_version}
Release:	1%{?dist}
Summary:	Packet capture for Omni-Path
License:	GPL-2.0-only
Source0:	opasnc-%{version}.tar.gz
ExclusiveArch:	x86_64
BuildRequires:	gcc make pkgconfig(libnl-genl-3.0) pkgconfig(libmnl)
BuildRequires:	pkgconfig(libbpf) pkgconfig(libkmod) pkgconfig(libarchive)
BuildRequires:	pkgconfig(ncurses) pkgconfig(zlib)
Suggests:	opasnc-dkms

%description
opasnc-capture captures, filters and explains the packets of an Omni-Path
adapter, and writes files that Wireshark opens. Capturing needs the module
opasnc_tap; reading a file does not.

%package dkms
Summary:	Source of the Omni-Path capture module, for DKMS
BuildArch:	noarch
Requires:	dkms gcc make elfutils-libelf-devel
Requires(post):	dkms
Requires(preun): dkms

%description dkms
The module opasnc_tap taps the stock hfi1 driver for opasnc-capture. DKMS
builds it for each kernel whose kernel-devel package is installed.

%if 0%{?kver:1}
%package -n kmod-opasnc-%{kver}
Summary:	Omni-Path capture module for Linux %{kver}
Requires(post):	kmod
Requires(postun): kmod

%description -n kmod-opasnc-%{kver}
The module opasnc_tap taps the stock hfi1 driver for opasnc-capture. This one
is already built, for nodes that have no compiler.
%endif

%prep
%setup -q

%build
make %{?_smp_mflags} tool CFLAGS="%{optflags}" LDFLAGS="%{?__global_ldflags}"
%{?kver:make %{?_smp_mflags} module}

%install
make install-tool install-dkms %{?kver:install-module} \
	DESTDIR=%{buildroot} PREFIX=%{_prefix} INSTALL_MOD_STRIP=1 \
	EXTCAPDIRS="%{_libdir}/wireshark/extcap %{_libexecdir}/wireshark/extcap"
strip %{buildroot}%{_bindir}/opasnc-capture

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
	systemctl stop 'opasnc-*@*.service' || :
fi

# As %%posttrans, it runs after the old release has taken its module away.
%posttrans dkms
dkms install %{dkms_module}

%preun dkms
dkms remove %{dkms_module} --all || :

%files
%license COPYING
%doc %{_datadir}/doc/opasnc
%{_bindir}/opasnc-*
%{_datadir}/bash-completion/completions/opasnc-capture
%{_includedir}/linux/opasnc.h
%{_libdir}/wireshark/extcap/opasnc-capture
%{_libexecdir}/wireshark/extcap/opasnc-capture
%{_mandir}/man8/opasnc-*
%{_prefix}/lib/systemd/system/opasnc-*@.service

%files dkms
/usr/src/opasnc-%{version}

%if 0%{?kver:1}
%post -n kmod-opasnc-%{kver}
/sbin/depmod %{kver}

%postun -n kmod-opasnc-%{kver}
[ ! -d /lib/modules/%{kver} ] || /sbin/depmod %{kver}

%files -n kmod-opasnc-%{kver}
/lib/modules/%{kver}/updates/opasnc_tap.ko
%endif
