// SPDX-License-Identifier: GPL-2.0
#include "base/log.h"
#include "base/text.h"
#include "cli/own_output.h"
#include "live/ssh.h"

static bool streams_to_stdout(const struct options *o)
{
	return options_print(o) ||
	       (o->files.pattern && !strcmp(o->files.pattern, "-"));
}

static void one_way(struct text *t, const struct ssh_connection *ssh, int from)
{
	const char *ip = strchr(ssh->addresses[0], ':') ? "ipv6" : "ip";

	text_printf(t, "%s.src %s and tcp.srcport %u and ", ip,
		    ssh->addresses[from], ssh->ports[from]);
	text_printf(t, "%s.dst %s and tcp.dstport %u", ip,
		    ssh->addresses[!from], ssh->ports[!from]);
}

const char *own_output_filter(const struct options *o, struct strings *texts)
{
	struct ssh_connection ssh;
	const char *expression;
	struct text t = {};

	if (!options_live(o) || o->dump_filter || o->with_ssh ||
	    !streams_to_stdout(o) ||
	    !ssh_find(&ssh, o->adapters.at, o->adapters.count))
		return NULL;
	text_str(&t, "not (");
	one_way(&t, &ssh, 0);
	text_str(&t, " or ");
	one_way(&t, &ssh, 1);
	if (ssh.connected_mode)
		text_printf(&t, " or ipoib.ports 0x%04x%04x", ssh.ports[0],
			    ssh.ports[1]);
	text_char(&t, ')');
	expression = intern(texts, text_cstr(&t));
	text_free(&t);
	if (!o->quiet)
		log_msg("leaving out this ssh session, %s port %u to %s port %u; see --with-ssh",
			ssh.addresses[0], ssh.ports[0], ssh.addresses[1],
			ssh.ports[1]);
	return expression;
}
