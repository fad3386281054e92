// SPDX-License-Identifier: GPL-2.0
/*
 * A repair to the emulated processor, not a part of the adapter.
 *
 * The kernel patches its code by way of an int3. QEMU drops the translations of
 * a byte before it stores to it, so another processor can translate the int3 in
 * between, and go on running it after it has gone. The kernel then loops on it
 * or oopses. Any user of ftrace can meet this; a real processor cannot.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "tcg/tcg.h"

#define INT3 0xcc

/* The linker gives these their meaning: see meson.build. */
void __real_helper_raise_interrupt(CPUX86State *env, int vector, int len);
void __wrap_helper_raise_interrupt(CPUX86State *env, int vector, int len);

void __wrap_helper_raise_interrupt(CPUX86State *env, int vector, int len)
{
	if (vector == EXCP03_INT3 && len == 1 &&
	    cpu_ldub_code(env, env->segs[R_CS].base + env->eip) != INT3) {
		tb_phys_invalidate(tcg_tb_lookup(GETPC()), -1);
		cpu_loop_exit(env_cpu(env));
	}
	__real_helper_raise_interrupt(env, vector, len);
}
