// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <paths.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

#include "base/log.h"
#include "watch/terminal.h"

/* A process has one terminal, and its signal handlers need to find it. */
static struct {
	SCREEN *curses;
	FILE *keys;
	FILE *real_stderr;
	char *held;
	size_t held_len;
} terminal;

bool terminal_is_fit(void)
{
	int unused;
	bool fit;

	if (!isatty(STDOUT_FILENO) ||
	    setupterm(NULL, STDOUT_FILENO, &unused) != OK)
		return false;
	fit = cursor_address;
	del_curterm(cur_term);
	return fit;
}

static void on_fatal_signal(int number)
{
	if (terminal.curses)
		endwin();
	raise(number);
}

/* Those that the program handles end it in good order. */
static void catch_fatal_signals(void)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN,
					SIGTTOU, SIGURG,  SIGWINCH };
	const struct sigaction action = { .sa_handler = on_fatal_signal,
					  .sa_flags = SA_RESETHAND };
	struct sigaction old;
	sigset_t fatal;

	sigfillset(&fatal);
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		sigdelset(&fatal, harmless[i]);
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&fatal, number) > 0 &&
		    !sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(number, &action, NULL);
}

static void hold_messages(void)
{
	FILE *held = open_memstream(&terminal.held, &terminal.held_len);

	if (!held)
		return;
	terminal.real_stderr = stderr;
	stderr = held;
}

static void release_messages(void)
{
	fclose(stderr);
	stderr = terminal.real_stderr;
	terminal.real_stderr = NULL;
	fputs(terminal.held, stderr);
	free(terminal.held);
}

bool terminal_take(void)
{
	/* Standard input may be the capture. */
	terminal.keys = isatty(STDIN_FILENO) ? stdin : fopen(_PATH_TTY, "re");
	terminal.keys = terminal.keys ?: fopen(_PATH_DEVNULL, "re");
	if (terminal.keys)
		terminal.curses = newterm(NULL, stdout, terminal.keys);
	if (!terminal.curses) {
		log_msg("cannot set up the terminal");
		return false;
	}
	atexit(terminal_give_back);
	catch_fatal_signals();
	if (isatty(STDERR_FILENO))
		hold_messages();
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	/* ncurses waits this long after Escape, while the ring fills. */
	set_escdelay(5);
	return true;
}

void terminal_give_back(void)
{
	SCREEN *curses = terminal.curses;

	if (!curses)
		return;
	endwin();
	terminal.curses = NULL;
	delscreen(curses);
	if (terminal.keys != stdin)
		fclose(terminal.keys);
	if (terminal.real_stderr)
		release_messages();
}

bool terminal_wait(int ms)
{
	struct pollfd keys = { fileno(terminal.keys), POLLIN };

	poll(&keys, 1, ms);
	return isatty(keys.fd);
}
