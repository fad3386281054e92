// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "report/subject.h"

void subject_init(struct subject *subject, struct sighting *s)
{
	const u8 *hops;

	*subject = (struct subject){
		.class = sighting_field(s, FIELD_MAD_CLASS),
		.method = sighting_field(s, FIELD_MAD_METHOD),
		.attribute = sighting_field(s, FIELD_MAD_ATTR),
	};
	if (subject->class != CLASS_SM_DIRECTED)
		subject->lids = s->lids;
	hops = sighting_hops(s, FIELD_DR_PATH, &subject->nr_hops);
	if (hops)
		memcpy(subject->hops, hops,
		       min((size_t)subject->nr_hops, sizeof(subject->hops)));
}

static void text_name(struct text *text, const char *name, u64 value)
{
	if (name)
		text_str(text, name);
	else
		text_hex(text, value);
}

void text_class(struct text *text, u8 class)
{
	text_name(text, name_of(&class_names, class), class);
}

void text_attribute(struct text *text, u8 class, u16 attribute)
{
	text_name(text, mad_attribute_name(class, attribute), attribute);
}

static void text_subject(struct text *text, const struct subject *subject)
{
	text_class(text, subject->class);
	text_char(text, ' ');
	if (subject->class == CLASS_CM) {
		text_attribute(text, subject->class, subject->attribute);
	} else {
		text_name(text, name_of(&method_names, subject->method),
			  subject->method);
		text_char(text, '(');
		text_attribute(text, subject->class, subject->attribute);
		text_char(text, ')');
	}
	if (subject->class != CLASS_SM_DIRECTED)
		text_printf(text, " from LID %u to LID %u",
			    subject->lids.source, subject->lids.dest);
	for (u32 i = 0; i < subject->nr_hops && i < sizeof(subject->hops); i++)
		text_printf(text, "%s%u", i ? "," : " on route ",
			    subject->hops[i]);
	if (subject->nr_hops > sizeof(subject->hops))
		text_str(text, ",...");
}

void subject_note(struct findings *findings, const struct subject *subject,
		  struct claim *claim, const char *format, ...)
{
	u64 words[sizeof(*subject) / sizeof(u64)];
	struct text text = { 0 };
	struct view *view;
	char outcome[128];
	va_list args;

	memcpy(words, subject, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		claim->what = stir2(claim->what, words[i]);
	claim->lids = subject->lids;
	view = findings_add(findings, claim);
	if (!view)
		return;

	va_start(args, format);
	vsnprintf(outcome, sizeof(outcome), format, args);
	va_end(args);
	text_subject(&text, subject);
	view_describe(view, "%s %s", text_cstr(&text), outcome);
	text_free(&text);
}
