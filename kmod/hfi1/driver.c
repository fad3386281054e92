// SPDX-License-Identifier: GPL-2.0
/*
 * Following hfi1 as it loads and unloads, and attaching to it while a capture
 * runs. We hold no reference on it: its adapters are removed before it goes,
 * and that ends every capture and so every hook.
 */
#include <linux/module.h>
#include <linux/netlink.h>
#include <linux/workqueue.h>

#include "layout.h"

#define NOT_LOADED "the hfi1 module is not loaded, or was loaded by force"

bool hfi1_armed __read_mostly;

static struct opasnc_reason problem = { NOT_LOADED };
static opasnc_end_captures_t *end_captures __ro_after_init;
static unsigned int nr_users;
static const char *layout_error;

static const struct {
	int (*attach)(struct opasnc_reason *why);
	void (*detach)(void);
} hooks[] = {
	{ hfi1_pio_init, hfi1_pio_exit },
	{ hfi1_hook_functions, hfi1_unhook_functions },
	{ hfi1_sdma_attach, hfi1_unhook_sdma },
};

static void end_on_bad_layout(struct work_struct *work)
{
	struct opasnc_reason why;
	const char *what;

	mutex_lock(&opasnc_lock);
	what = READ_ONCE(layout_error);
	if (what) {
		snprintf(why.text, sizeof(why.text),
			 "hfi1's structures are not laid out as expected: %s",
			 what);
		end_captures(NULL, why.text);
	}
	mutex_unlock(&opasnc_lock);
}

static DECLARE_WORK(bad_layout_work, end_on_bad_layout);

void hfi1_layout_failed(const char *what)
{
	WRITE_ONCE(hfi1_layout.disproved, true);
	if (!cmpxchg(&layout_error, NULL, what))
		schedule_work(&bad_layout_work);
}

static void detach_hooks(unsigned int count)
{
	WRITE_ONCE(hfi1_armed, false);
	while (count--)
		hooks[count].detach();
	WRITE_ONCE(layout_error, NULL);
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

	opasnc_driver_find_contexts();
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		err = hooks[i].attach(why);
		if (err) {
			detach_hooks(i);
			nr_users = 0;
			return err;
		}
	}
	/*
	 * Outlast the sends that began unseen, then those that began unarmed.
	 * Patching the hooks in has just interrupted every CPU anyway.
	 */
	opasnc_synchronize_expedited();
	WRITE_ONCE(hfi1_armed, true);
	opasnc_synchronize_expedited();
	return 0;
}

void opasnc_driver_detach(void)
{
	lockdep_assert_held(&opasnc_lock);
	if (!--nr_users)
		detach_hooks(ARRAY_SIZE(hooks));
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
	end_captures(NULL, "hfi1 was unloaded");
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

int __init opasnc_driver_init(opasnc_end_captures_t *end)
{
	end_captures = end;
	hfi1_layout_reset();
	return register_tracepoint_module_notifier(&module_notifier);
}

void opasnc_driver_exit(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	cancel_work_sync(&bad_layout_work);
}
