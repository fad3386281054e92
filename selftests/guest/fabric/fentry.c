// SPDX-License-Identifier: GPL-2.0
/*
 *	fentry FUNCTION...
 *
 * Attach an empty BPF program to each of these functions of hfi1, and one to
 * its SDMA tracepoint. Then say "attached", and wait to be killed. The kernel
 * counts each program's runs in /proc/PID/fdinfo.
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int open_module_btf(void)
{
	for (__u32 id = 0; !bpf_btf_get_next_id(id, &id);) {
		char name[64] = "";
		struct bpf_btf_info info = { .name = (uintptr_t)name,
					     .name_len = sizeof(name) };
		int fd = bpf_btf_get_fd_by_id(id);
		__u32 len = sizeof(info);

		if (!bpf_obj_get_info_by_fd(fd, &info, &len) &&
		    !strcmp(name, "hfi1"))
			return fd;
		close(fd);
	}
	errx(1, "hfi1 has no BTF");
}

static void attach(enum bpf_prog_type type, const char *name,
		   const struct bpf_prog_load_opts *opts)
{
	const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K },
		{ BPF_JMP | BPF_EXIT },
	};
	int fd = bpf_prog_load(type, NULL, "GPL", code, 2, (void *)opts);

	if (fd < 0 || bpf_raw_tracepoint_open(opts ? NULL : name, fd) < 0)
		err(1, "%s", name);
}

static void attach_functions(char *const *names)
{
	LIBBPF_OPTS(bpf_prog_load_opts, opts,
		    .expected_attach_type = BPF_TRACE_FENTRY,
		    .attach_btf_obj_fd = open_module_btf());
	struct btf *btf = btf__load_module_btf("hfi1", btf__load_vmlinux_btf());

	if (!btf)
		err(1, "hfi1's BTF");
	for (; *names; names++) {
		opts.attach_btf_id =
			btf__find_by_name_kind(btf, *names, BTF_KIND_FUNC);
		attach(BPF_PROG_TYPE_TRACING, *names, &opts);
	}
}

int main(int argc, char **argv)
{
	if (bpf_enable_stats(BPF_STATS_RUN_TIME) < 0)
		err(1, "setting up BPF");
	if (argc > 1)
		attach_functions(argv + 1);
	attach(BPF_PROG_TYPE_RAW_TRACEPOINT, "hfi1_sdma_descriptor", NULL);
	puts("attached");
	fflush(stdout);
	return pause();
}
