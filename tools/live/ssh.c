// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <ifaddrs.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/address.h"
#include "base/spelling.h"
#include "live/adapter.h"
#include "live/proc.h"
#include "live/ssh.h"

#define MAX_PIPELINE 8
#define MAX_PARENTS 32
/* A client that the shell started along with us has yet to connect. */
#define CONNECT_TRIES 40
#define CONNECT_PAUSE_US 50000
#define TCP_LISTENING 0x0a

/* As in /proc/net/tcp: one or four words in hex, then a port. */
static void parse_proc_end(char *hex, struct ssh_connection *to, int end)
{
	char *port = strchrnul(hex, ':');
	struct in6_addr address = address_from_ipv4(0);

	to->ports[end] = strtoul(port + !!*port, NULL, 16);
	for (int i = 3; i >= 0 && port - hex >= 8; i--) {
		*port = '\0';
		port -= 8;
		address.s6_addr32[i] = strtoul(port, NULL, 16);
	}
	address_format(&address, to->addresses[end]);
}

static bool find_in_table(u32 pid, const char *table, const struct stat *socket,
			  struct ssh_connection *found)
{
	char line[256], ends[2][40], state[4], inode[24];
	FILE *file = proc_open(pid, table);
	bool is_it = false;

	while (file && !is_it && fgets(line, sizeof(line), file))
		is_it = sscanf(line,
			       "%*s %39s %39s %3s %*s %*s %*s %*s %*s %23s",
			       ends[0], ends[1], state, inode) == 4 &&
			strtoull(inode, NULL, 10) == socket->st_ino &&
			strtoul(state, NULL, 16) != TCP_LISTENING;
	if (file)
		fclose(file);
	for (int end = 0; is_it && end < 2; end++)
		parse_proc_end(ends[end], found, end);
	return is_it;
}

/* Its own connection comes before any that it forwards. */
static bool first_tcp_socket(u32 pid, struct ssh_connection *found)
{
	struct stat st;

	for (int fd = 3; fd < 16; fd++)
		if (proc_stat_fd(pid, fd, &st) && S_ISSOCK(st.st_mode) &&
		    (find_in_table(pid, "net/tcp", &st, found) ||
		     find_in_table(pid, "net/tcp6", &st, found)))
			return true;
	return false;
}

/* The process that has the pipe as its standard input, or 0. */
static u32 reader_of(const struct stat *pipe)
{
	u32 reader = 0;
	struct stat st;
	glob_t all;

	if (!S_ISFIFO(pipe->st_mode) ||
	    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &all))
		return 0;
	for (size_t i = 0; i < all.gl_pathc && !reader; i++) {
		u32 pid = strtoul(basename(all.gl_pathv[i]), NULL, 10);

		if (proc_stat_fd(pid, STDIN_FILENO, &st) &&
		    st.st_ino == pipe->st_ino && st.st_dev == pipe->st_dev)
			reader = pid;
	}
	globfree(&all);
	return reader;
}

/* As in "opasnc-capture -w - | gzip | ssh laptop ...". */
static bool from_client(struct stat out, struct ssh_connection *found)
{
	char command[COMMAND_LEN];
	u32 pid, parent;

	for (int i = 0; i < MAX_PIPELINE; i++) {
		pid = reader_of(&out);
		if (!pid || !proc_read_stat(pid, command, &parent))
			return false;
		if (!strcmp(command, "ssh"))
			break;
		if (!proc_stat_fd(pid, STDOUT_FILENO, &out))
			return false;
	}
	for (int i = 0; i < CONNECT_TRIES && !strcmp(command, "ssh"); i++) {
		if (first_tcp_socket(pid, found))
			return true;
		usleep(CONNECT_PAUSE_US);
	}
	return false;
}

static bool parse_end(char *text, const char *port, struct ssh_connection *to,
		      int end)
{
	struct in6_addr address;
	u64 number;

	*strchrnul(text, '%') = '\0';
	if (!address_parse(text, &address) || !spelling_number(port, &number) ||
	    number > UINT16_MAX)
		return false;
	address_format(&address, to->addresses[end]);
	to->ports[end] = number;
	return true;
}

static void take_variable(const char *text, void *data)
{
	char addresses[2][64], ports[2][8];
	struct ssh_connection one = {};

	if (sscanf(text, "SSH_CONNECTION=%63s %7s %63s %7s", addresses[1],
		   ports[1], addresses[0], ports[0]) == 4 &&
	    parse_end(addresses[0], ports[0], &one, 0) &&
	    parse_end(addresses[1], ports[1], &one, 1))
		*(struct ssh_connection *)data = one;
}

/* sudo removes the variable, but whoever ran sudo has it, and sshd the socket. */
static bool from_session(struct ssh_connection *found)
{
	char command[COMMAND_LEN];
	u32 pid = getpid(), parent;

	for (int i = 0; i < MAX_PARENTS && pid; i++, pid = parent) {
		if (!proc_read_stat(pid, command, &parent))
			return false;
		if (!strncmp(command, "sshd", strlen("sshd")) &&
		    first_tcp_socket(pid, found))
			return true;
		proc_each_variable(pid, take_variable, found);
		if (*found->addresses[0])
			return true;
	}
	return false;
}

static bool has_address(const struct ifaddrs *interface, const char *wanted)
{
	const struct sockaddr_in6 *v6 = (void *)interface->ifa_addr;
	const struct sockaddr_in *v4 = (void *)interface->ifa_addr;
	char text[INET6_ADDRSTRLEN];

	return v4 &&
	       inet_ntop(v4->sin_family,
			 v4->sin_family == AF_INET ? (void *)&v4->sin_addr :
						     (void *)&v6->sin6_addr,
			 text, sizeof(text)) &&
	       !strcmp(text, wanted);
}

static const char *attribute(const struct ssh_connection *ssh, const char *name,
			     char line[16])
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/class/net/%s/%s", ssh->interface,
		 name);
	return read_line(path, line, 16);
}

static bool find_ipoib(struct ssh_connection *ssh)
{
	struct ifaddrs *all;
	char line[16];

	if (getifaddrs(&all))
		return false;
	for (const struct ifaddrs *at = all; at; at = at->ifa_next)
		if (has_address(at, ssh->addresses[0]))
			snprintf(ssh->interface, sizeof(ssh->interface), "%.*s",
				 (int)strcspn(at->ifa_name, ":"), at->ifa_name);
	freeifaddrs(all);
	/* A bond does not say which mode its members have. */
	ssh->connected_mode =
		strcmp(attribute(ssh, "mode", line), "datagram") != 0;
	return strtoul(attribute(ssh, "type", line), NULL, 10) ==
	       ARPHRD_INFINIBAND;
}

/* Nor does a bond have a device, so it may cross any adapter. */
static bool is_tapped(const struct ssh_connection *ssh,
		      const char *const *names, unsigned int nr_names)
{
	const struct adapter *crossed;
	struct adapters all;
	char line[16];

	if (!*attribute(ssh, "device/vendor", line))
		return true;
	if (adapters_list(&all))
		return false;
	crossed = adapters_find_indirect(&all, ssh->interface);
	for (unsigned int i = 0; crossed && i < nr_names; i++)
		if (!strcmp(names[i], "any") ||
		    crossed == (adapters_find(&all, names[i]) ?:
					adapters_find_indirect(&all, names[i])))
			return true;
	return crossed && !nr_names;
}

/* Where a pipe ends cannot always be seen, so any may end in the session. */
bool ssh_find(struct ssh_connection *found, const char *const *names,
	      unsigned int nr_names)
{
	struct stat out;

	*found = (struct ssh_connection){};
	if (fstat(STDOUT_FILENO, &out) ||
	    !(S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode) ||
	      isatty(STDOUT_FILENO)))
		return false;
	return (from_client(out, found) || from_session(found)) &&
	       find_ipoib(found) && is_tapped(found, names, nr_names);
}
