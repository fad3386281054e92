// SPDX-License-Identifier: GPL-2.0
/*
 * Following hfi1 as it loads and unloads, and attaching to it while a capture
 * runs. We hold no reference on it: its adapters are removed before it goes,
 * and that ends every capture and so every hook.
 */
#include <linux/module.h>
#include <linux/netlink.h>
#include <linux/workqueue.h>

#include "capture.h"
#include "layout.h"

#define NOT_LOADED "the hfi1 module is not loaded, or was loaded by force"

bool hfi1_armed __read_mostly;

static struct opasnc_reason problem = { NOT_LOADED };
static unsigned int nr_users;
static const char *misfit;

static const struct {
	int (*attach)(struct opasnc_reason *why);
	void (*detach)(void);
} paths[] = {
	{ hfi1_receive_attach, hfi1_receive_detach },
	{ hfi1_pio_attach, hfi1_pio_detach },
	{ hfi1_sdma_attach, hfi1_sdma_detach },
};

static void end_misfit_captures(struct work_struct *work)
{
	struct opasnc_reason why;
	const char *what;

	mutex_lock(&opasnc_lock);
	what = READ_ONCE(misfit);
	if (what) {
		snprintf(why.text, sizeof(why.text),
			 "hfi1's structures are not laid out as expected: %s",
			 what);
		opasnc_captures_end(NULL, why.text);
	}
	mutex_unlock(&opasnc_lock);
}

static DECLARE_WORK(misfit_work, end_misfit_captures);

void hfi1_layout_failed(const char *what)
{
	WRITE_ONCE(hfi1_layout.disproved, true);
	if (!cmpxchg(&misfit, NULL, what))
		schedule_work(&misfit_work);
}

static void detach_paths(unsigned int count)
{
	WRITE_ONCE(hfi1_armed, false);
	while (count--)
		paths[count].detach();
	WRITE_ONCE(misfit, NULL);
	if (hfi1_layout.disproved)
		hfi1_layout_reset();
}

int opasnc_driver_attach(struct opasnc_reason *why)
{
	unsigned int i;
	int err;

	lockdep_assert_held(&opasnc_lock);
	if (*problem.text)
		return opasnc_refuse(why, -EOPNOTSUPP, "%s", problem.text);
	if (nr_users++)
		return 0;

	for (i = 0; i < ARRAY_SIZE(paths); i++) {
		err = paths[i].attach(why);
		if (err) {
			detach_paths(i);
			nr_users = 0;
			return err;
		}
	}
	/* Outlast the sends that began unseen, then those that began unarmed. */
	opasnc_synchronize();
	WRITE_ONCE(hfi1_armed, true);
	opasnc_synchronize();
	return 0;
}

void opasnc_driver_detach(void)
{
	lockdep_assert_held(&opasnc_lock);
	if (!--nr_users)
		detach_paths(ARRAY_SIZE(paths));
}

const char *opasnc_driver_problem(void)
{
	return *problem.text ? problem.text : NULL;
}

int opasnc_driver_set_layout(const u32 *offsets, struct netlink_ext_ack *extack)
{
	if (*problem.text) {
		NL_SET_ERR_MSG(extack, "there is no hfi1 that can be tapped");
		return -ENODEV;
	}
	return hfi1_layout_set(offsets, nr_users, extack);
}

/* Also called for the modules that are there when we come and when we go. */
static int module_event(struct notifier_block *nb, unsigned long event,
			void *data)
{
	const struct module *mod = ((struct tp_module *)data)->mod;

	if (strcmp(mod->name, "hfi1"))
		return NOTIFY_DONE;

	mutex_lock(&opasnc_lock);
	opasnc_captures_end(NULL, "hfi1 was unloaded");
	hfi1_layout_reset();
	if (event != MODULE_STATE_COMING)
		strscpy(problem.text, NOT_LOADED, sizeof(problem.text));
	else if (!hfi1_find_hooks(mod, &problem))
		*problem.text = '\0';
	mutex_unlock(&opasnc_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_event,
};

int opasnc_driver_init(void)
{
	hfi1_layout_reset();
	return register_tracepoint_module_notifier(&module_notifier);
}

void opasnc_driver_exit(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	cancel_work_sync(&misfit_work);
}
