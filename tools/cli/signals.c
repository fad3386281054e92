// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/stop.h"
#include "cli/signals.h"

/* timeout(1) and sudo(8) can deliver one request twice within this time. */
#define ECHO_NS 50000000
/* What a pipe's reader or a command still gets after a second request. */
#define GRACE_US 500000

volatile sig_atomic_t signal_counts, signal_trigger, signal_cut_stdout;

static struct source *volatile running;

static void handle_with(int number, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
}

/* A write goes on after a signal. poll(), where sources wait, never does. */
static void handle(int number, void (*handler)(int))
{
	handle_with(number, handler, SA_RESTART);
}

/* stdio would go on feeding a slow reader, so make it a reader that has gone. */
static bool cut_if_full(int fd)
{
	struct pollfd room = { .fd = fd, .events = POLLOUT };
	int ends[2];

	if (poll(&room, 1, 0) || pipe(ends))
		return false;
	dup2(ends[1], fd);
	close(ends[0]);
	close(ends[1]);
	return true;
}

static void on_deadline(int number)
{
	int saved = errno;

	stop_level = STOP_NOW;
	if (cut_if_full(STDOUT_FILENO))
		signal_cut_stdout = true;
	cut_if_full(STDERR_FILENO);
	errno = saved;
}

/* The timer repeats, to break a wait that began just after it had struck. */
static void set_deadline(void)
{
	static const struct itimerval timer = {
		.it_value.tv_usec = GRACE_US,
		.it_interval.tv_usec = GRACE_US / 5,
	};

	handle_with(SIGALRM, on_deadline, 0);
	setitimer(ITIMER_REAL, &timer, NULL);
}

static void on_stop(int number)
{
	static bool repeated;
	static s64 first;
	s64 now = clock_ns(CLOCK_MONOTONIC);

	if (stop_level == STOP_NONE) {
		stop_level = STOP_ASKED;
		first = now;
	} else if (!repeated && now - first > ECHO_NS) {
		repeated = true;
		set_deadline();
	}
	if (running)
		running->stop(running);
}

static void on_counts(int number)
{
	signal_counts = true;
}

static void on_trigger(int number)
{
	signal_trigger = true;
}

static bool is_ignored(int number)
{
	struct sigaction old;

	return !sigaction(number, NULL, &old) && old.sa_handler == SIG_IGN;
}

void signals_prepare(void)
{
	/* A script's background job ignores SIGINT, yet is stopped with it. */
	handle(SIGINT, SIG_DFL);
	handle(SIGPIPE, SIG_IGN);
	handle(SIGXFSZ, SIG_IGN);
	handle(SIGCHLD, SIG_DFL);
	handle(SIGUSR1, on_counts);
	handle(SIGUSR2, on_trigger);
}

void signals_catch(struct source *source, bool vendor)
{
	running = source;
	handle(SIGINT, on_stop);
	handle(SIGTERM, on_stop);
	if (!is_ignored(SIGHUP))
		handle(SIGHUP, on_stop);
	if (vendor) {
		handle(SIGUSR1, on_stop);
		handle(SIGALRM, on_stop);
	}
}

void signals_release(void)
{
	running = NULL;
}
