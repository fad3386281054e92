// SPDX-License-Identifier: GPL-2.0
/* The job and rank that follow from a process's cgroups and environment. */
#include <stdio.h>

#include "live/job.h"

#define V2 "/system.slice/slurmstepd.scope/"
#define NONE NO_RANK

static const struct {
	const char *name;
	u32 job, rank;
	const char *cgroups;
	bool placed;
	struct job_hints hints; /* job, SLURM_PROCID, MPI's rank, no launcher */
} cases[] = {
	{ "the cgroup beats a forged environment",
	  41,
	  3,
	  V2 "job_41/step_0/user/task_3\n",
	  true,
	  { 9, 9, 9, true } },
	{ "version 1 has the task in one hierarchy",
	  41,
	  2,
	  "/system.slice/slurmd.service\n/slurm/uid_7/job_41/step_1/task_2\n"
	  "/slurm/uid_7/job_41/step_1\n",
	  true,
	  { 0, NONE, NONE } },
	{ "a container, a node's scope and a heterogeneous step",
	  41,
	  6,
	  "/pod/x/system.slice/n1_slurmstepd.scope/job_41/step_0+1/user/task_6\n",
	  true,
	  { 0, NONE, NONE } },
	{ "mpirun's ranks share its task",
	  41,
	  17,
	  V2 "job_41/step_0/user/task_1\n",
	  false,
	  { 41, 1, 17 } },
	{ "and have no rank if theirs cannot be read",
	  41,
	  NONE,
	  V2 "job_41/step_0/user/task_1\n",
	  false,
	  { 0, NONE, NONE } },
	{ "a wrapper's child has the task's rank",
	  41,
	  1,
	  V2 "job_41/step_0/user/task_1\n",
	  false,
	  { 0, 9, NONE, true } },
	{ "a batch script has none",
	  41,
	  NONE,
	  V2 "job_41/step_batch/user/task_0\n",
	  true,
	  { 41, 0, NONE, true } },
	{ "nor has task_special",
	  41,
	  NONE,
	  V2 "job_41/step_0/user/task_special\n",
	  true,
	  { 0, NONE, NONE, true } },
	{ "an opaque id leaves the job to the environment",
	  52,
	  4,
	  V2 "sEKNKTV3WPV500/step_0/user/task_4\n",
	  true,
	  { 52, 9, NONE, true } },
	{ "a job's own groups do not count",
	  41,
	  3,
	  V2 "job_41/step_0/user/task_3/job_9/step_0/task_9\n",
	  true,
	  { 0, NONE, NONE } },
	{ "nor do a user's",
	  0,
	  NONE,
	  "/user.slice/user@7.service/slurmstepd.scope/job_9/step_0/user/task_9\n",
	  true,
	  { 0, NONE, NONE, true } },
	{ "nor does a number that is too large",
	  0,
	  NONE,
	  V2 "job_4294967337\n",
	  true,
	  { 0, NONE, NONE, true } },
	{ "with no cgroup, the environment does",
	  52,
	  5,
	  "",
	  false,
	  { 52, 5, NONE, true } },
};

int main(void)
{
	bool failed = false;

	printf("TAP version 13\n1..%zu\n", ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct job_cgroup cgroup =
			job_cgroup_parse(cases[i].cgroups, cases[i].placed);
		struct owner got = {};
		bool good;

		job_choose(&got, &cgroup, &cases[i].hints);
		if (got.has_rank)
			good = got.rank == cases[i].rank;
		else
			good = cases[i].rank == NONE;
		good &= got.job == cases[i].job;
		printf("%sok %zu %s\n", good ? "" : "not ", i + 1,
		       cases[i].name);
		failed |= !good;
	}
	return failed;
}
