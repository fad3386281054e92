# SPDX-License-Identifier: GPL-2.0

# signature.sh comes last: it locks the kernel down for good.
TEST_PROGS := prebuilt.sh dkms.sh source.sh signature.sh
TEST_FILES := node.sh after-lintian.sh settings
TEST_GEN_FILES := parcel

include ../../common.mk

.PHONY: $(OUTPUT)/parcel
$(OUTPUT)/parcel:
	./make-parcel $@
