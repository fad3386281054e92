// SPDX-License-Identifier: GPL-2.0
#include "signals.h"

volatile sig_atomic_t signal_counts, signal_trigger;

static struct source *volatile running;

static void on_stop(int number)
{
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

/* A write goes on after a signal. poll(), where sources wait, never does. */
static void handle(int number, void (*handler)(int))
{
	const struct sigaction action = {
		.sa_handler = handler,
		.sa_flags = SA_RESTART,
	};

	sigaction(number, &action, NULL);
}

static bool is_ignored(int number)
{
	struct sigaction old;

	return !sigaction(number, NULL, &old) && old.sa_handler == SIG_IGN;
}

void signals_prepare(void)
{
	handle(SIGPIPE, SIG_IGN);
	handle(SIGXFSZ, SIG_IGN);
	handle(SIGCHLD, SIG_DFL);
	handle(SIGUSR1, on_counts);
	handle(SIGUSR2, on_trigger);
}

void signals_catch(struct source *source, bool vendor)
{
	running = source;
	/* A script's background job ignores SIGINT, yet is stopped with it. */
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
