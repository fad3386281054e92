// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/log.h"
#include "source/paths.h"

static void add(const struct merge_config *config, struct input_path **paths,
		int *count, const char *name, bool listed)
{
	*paths = xreallocarray(*paths, *count + 1, sizeof(**paths));
	(*paths)[(*count)++] =
		(struct input_path){ intern(&config->registry->strings, name),
				     listed };
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

static int add_folder(const struct merge_config *config,
		      struct input_path **paths, int *count, const char *folder)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	struct dirent **entries;
	int found = scandir(folder, &entries, is_visible, versionsort);
	int before = *count;

	if (found < 0) {
		log_errno("%s", folder);
		return -1;
	}
	for (int i = 0; i < found; i++) {
		char *name =
			xasprintf("%s%s%s", folder, slash, entries[i]->d_name);
		struct stat st;

		if (stat(name, &st) || S_ISREG(st.st_mode))
			add(config, paths, count, name, true);
		else if (S_ISDIR(st.st_mode) && !config->first_pass)
			log_msg("%s: a folder; skipped", name);
		free(name);
		free(entries[i]);
	}
	free(entries);
	if (*count > before)
		return 0;
	log_msg("%s: there is no file in this folder", folder);
	return -1;
}

int paths_expand(const struct merge_config *config, struct input_path **paths)
{
	int count = 0;

	*paths = NULL;
	for (unsigned int i = 0; i < config->nr_paths; i++) {
		const char *name = config->paths[i];
		struct stat st;

		if (!strcmp(name, "-") || stat(name, &st) ||
		    !S_ISDIR(st.st_mode))
			add(config, paths, &count, name, false);
		else if (add_folder(config, paths, &count, name))
			return -1;
	}
	return count;
}
