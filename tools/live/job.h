/* SPDX-License-Identifier: GPL-2.0 */
/* Which Slurm job a process belongs to, and with what rank. */
#ifndef LIVE_JOB_H
#define LIVE_JOB_H

#include "stream/owner.h"

#define NO_RANK UINT32_MAX

/**
 * struct job_cgroup - what a process's cgroups say, which it cannot forge
 * @job: the job, or 0
 * @task: its task in a step that srun started, or NO_RANK
 * @script: its step is one that has no ranks, such as the batch script
 * @placed: it was put there itself, and so is that task
 */
struct job_cgroup {
	u32 job;
	u32 task;
	bool script;
	bool placed;
};

/**
 * struct job_hints - what /proc says of a process, which it can forge
 * @job: its SLURM_JOB_ID, or 0
 * @slurm_rank: its SLURM_PROCID, or NO_RANK
 * @mpi_rank: the rank that MPI's launcher gave it, or NO_RANK
 * @own_task: its parents were seen, and none of them is such a launcher
 */
struct job_hints {
	u32 job;
	u32 slurm_rank;
	u32 mpi_rank;
	bool own_task;
};

#define NO_JOB_HINTS ((struct job_hints){ 0, NO_RANK, NO_RANK })

/* @paths has one on each line. */
struct job_cgroup job_cgroup_parse(const char *paths, bool placed);

/* This can wait for as long as the process is stuck in the kernel. */
struct job_hints job_hints_read(u32 pid, const char *command);

/* Set @owner's job and rank. */
void job_choose(struct owner *owner, const struct job_cgroup *cgroup,
		const struct job_hints *hints);

#endif /* LIVE_JOB_H */
