// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "live/job.h"
#include "live/proc.h"

#define MAX_PARENTS 16

/* The number after @prefix, if one of @ends or the text's end follows it. */
static bool number_after(const char *text, const char *prefix, const char *ends,
			 u32 *number)
{
	unsigned long long value;
	char *end;

	if (strncmp(text, prefix, strlen(prefix)) != 0)
		return false;
	text += strlen(prefix);
	value = strtoull(text, &end, 10);
	if (!isdigit((u8)*text) || value >= NO_RANK || !strchr(ends, *end))
		return false;
	*number = value;
	return true;
}

/*
 * A user names the groups under user.slice, and a job may name those under its
 * task, so only the outermost of each part counts.
 */
static void parse_path(char *path, struct job_cgroup *cgroup)
{
	bool in_slurm = false, in_step = false;
	u32 step;

	for (const char *part; (part = strsep(&path, "/"));) {
		if (!in_slurm && !strcmp(part, "user.slice"))
			return;
		if (!in_slurm) {
			in_slurm = strstr(part, "slurm");
		} else if (in_step) {
			if (strcmp(part, "user") == 0)
				continue;
			number_after(part, "task_", "", &cgroup->task);
			return;
		} else if (!strncmp(part, "step_", strlen("step_"))) {
			in_step = number_after(part, "step_", "+", &step);
			cgroup->script = !in_step;
			if (!in_step)
				return;
		} else if (!cgroup->job) {
			number_after(part, "job_", "", &cgroup->job);
		}
	}
}

struct job_cgroup job_cgroup_parse(const char *paths, bool placed)
{
	struct job_cgroup cgroup = { .task = NO_RANK, .placed = placed };
	char *copy = xstrdup(paths), *rest = copy;

	while (rest)
		parse_path(strsep(&rest, "\n"), &cgroup);
	free(copy);
	return cgroup;
}

static bool is_launcher(const char *command)
{
	static const char *const names[] = {
		"mpirun", "mpiexec", "orte", "prte", "hydra_", "pmi_proxy",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strncmp(command, names[i], strlen(names[i])))
			return true;
	return false;
}

static bool has_no_launcher(u32 parent)
{
	char command[COMMAND_LEN];

	for (int i = 0; i < MAX_PARENTS && parent > 1; i++)
		if (!proc_read_stat(parent, command, &parent) ||
		    is_launcher(command))
			return false;
	return true;
}

/* An environment holds secrets: only these numbers are kept of it. */
static void take_variable(const char *text, void *data)
{
	struct job_hints *hints = data;

	number_after(text, "SLURM_JOB_ID=", "", &hints->job);
	number_after(text, "SLURM_PROCID=", "", &hints->slurm_rank);
	number_after(text, "OMPI_COMM_WORLD_RANK=", "", &hints->mpi_rank);
	if (hints->mpi_rank != NO_RANK)
		return;
	number_after(text, "PMIX_RANK=", "", &hints->mpi_rank);
	number_after(text, "PMI_RANK=", "", &hints->mpi_rank);
}

struct job_hints job_hints_read(u32 pid, const char *command)
{
	struct job_hints hints = NO_JOB_HINTS;
	char now[COMMAND_LEN];
	u32 parent;

	/* By now the pid may be another's. */
	if (!proc_read_stat(pid, now, &parent) || strcmp(now, command) != 0)
		return hints;
	proc_each_variable(pid, take_variable, &hints);
	hints.own_task = has_no_launcher(parent);
	return hints;
}

/* All that one launcher starts share its task, and its SLURM_PROCID. */
static u32 choose_rank(const struct job_cgroup *cgroup,
		       const struct job_hints *hints)
{
	if (cgroup->placed && cgroup->task != NO_RANK)
		return cgroup->task;
	if (hints->mpi_rank != NO_RANK)
		return hints->mpi_rank;
	if (!hints->own_task || cgroup->script)
		return NO_RANK;
	if (cgroup->task != NO_RANK)
		return cgroup->task;
	if (cgroup->job && hints->job && hints->job != cgroup->job)
		return NO_RANK;
	return hints->slurm_rank;
}

void job_choose(struct owner *owner, const struct job_cgroup *cgroup,
		const struct job_hints *hints)
{
	u32 rank = choose_rank(cgroup, hints);

	owner->job = cgroup->job ?: hints->job;
	owner->has_rank = rank != NO_RANK;
	owner->rank = owner->has_rank ? rank : 0;
}
