// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a user context's receive queue behind the job's back.
 *
 * The chip puts entry n in slot n % N with sequence n % 13 + 1, and overwrites
 * it a lap later whether or not we have read it. So we copy, then check that the
 * chip had not come round, and only then publish. The job can write to its
 * queue: each byte of an entry is read once, and none of its fields is trusted.
 */
#include "chip.h"
#include "entry.h"
#include "layout.h"
#include "queue.h"

/* The shortest packet's time on a 100 Gb/s link, rounded down. */
#define MIN_NS_PER_PACKET 4

static const u8 *slot_entry(const struct hfi1_queue *q, u32 slot)
{
	return q->entries + (size_t)slot * q->entry_len;
}

static u64 slot_rhf(const struct hfi1_queue *q, u32 slot)
{
	const u8 *rhf = slot_entry(q, slot) + q->entry_len - RHF_LEN;

	return le64_to_cpu(READ_ONCE(*(const __le64 *)rhf));
}

static u32 slot_sequence(const struct hfi1_queue *q, u32 slot)
{
	return rhf_sequence(slot_rhf(q, slot));
}

static u32 slot_before(const struct hfi1_queue *q, u32 slot)
{
	return (slot ?: q->nr_entries) - 1;
}

static u32 previous_slot(const struct hfi1_queue *q)
{
	return slot_before(q, q->next.slot);
}

/* An entry is 64 or 128 bytes. */
static u64 previous_checksum(const struct hfi1_queue *q)
{
	const u64 *word = (const u64 *)slot_entry(q, previous_slot(q));
	const u64 *end = word + q->entry_len / sizeof(*word);
	u64 sum = 0;

	for (; word < end; word += 4)
		sum += READ_ONCE(word[0]) + READ_ONCE(word[1]) +
		       READ_ONCE(word[2]) + READ_ONCE(word[3]);
	return sum;
}

static void cursor_step(const struct hfi1_queue *q, struct queue_cursor *at)
{
	at->slot = at->slot + 1 == q->nr_entries ? 0 : at->slot + 1;
	at->sequence = at->sequence == RHF_SEQUENCES ? 1 : at->sequence + 1;
}

/* Entries can be told apart only modulo this. */
static u32 queue_period(const struct hfi1_queue *q)
{
	return q->nr_entries * RHF_SEQUENCES;
}

/* The n, within one period, that a cursor stands for. */
static u32 cursor_count(const struct hfi1_queue *q, struct queue_cursor at)
{
	u32 n = at.slot;

	while (n < queue_period(q) && n % RHF_SEQUENCES + 1 != at.sequence)
		n += q->nr_entries;
	return n % queue_period(q);
}

static void queue_seek(struct hfi1_queue *q, u32 n, bool first_lap)
{
	n %= queue_period(q);
	q->next.slot = n % q->nr_entries;
	q->next.sequence = n % RHF_SEQUENCES + 1;
	q->prev_sequence = n % RHF_SEQUENCES ?: RHF_SEQUENCES;
	if (first_lap && !n)
		q->prev_sequence = 0;
	q->prev_checksum = previous_checksum(q);
	q->ahead = q->next;
	q->buffer = U32_MAX;
	q->ahead_buffer = U32_MAX;
	q->buffers_ahead = 0;
}

/*
 * How many entries the chip has written, modulo the period. Sequences run on
 * from slot 0 up to the chip's place, where the lap changes, and no further.
 */
static u32 queue_locate(const struct hfi1_queue *q, bool *first_lap)
{
	u32 first = slot_sequence(q, 0), low = 1, high = q->nr_entries;
	const struct queue_cursor start = { 0, first };

	*first_lap = !first || !slot_sequence(q, q->nr_entries - 1);
	if (!first)
		return 0;
	while (low < high) {
		u32 mid = (low + high) / 2;

		if (slot_sequence(q, mid) ==
		    (first - 1 + mid) % RHF_SEQUENCES + 1)
			low = mid + 1;
		else
			high = mid;
	}
	return (cursor_count(q, start) + low) % queue_period(q);
}

/* The RHF is written last, so only the slot before can vouch for an entry. */
static __always_inline bool queue_is_lapped(const struct hfi1_queue *q)
{
	/* Our copies come first. The chip's writes land in order. */
	dma_rmb();
	return slot_sequence(q, previous_slot(q)) != q->prev_sequence;
}

static void queue_set_backlog(struct hfi1_queue *q, u32 entries)
{
	q->backlog = entries;
	q->marks.marks = ERF_MARK_POLLED | (entries ? ERF_MARK_BACKLOG : 0);
}

static void queue_count_backlog(struct hfi1_queue *q, u32 entries)
{
	entries = min(entries, q->backlog);
	queue_set_backlog(q, q->backlog - entries);
	__this_cpu_add(q->tap->counts->backlog, entries);
}

static void queue_lose(struct hfi1_queue *q, u32 entries, bool exact)
{
	opasnc_tap_lose(q->tap, SNC_INBOUND, OPASNC_LOST_OVERRUN, entries);
	queue_count_backlog(q, entries);
	if (!exact)
		__this_cpu_inc(q->tap->counts->inexact);
}

/*
 * After 13 laps, or 26, a slot has its old sequence again but another packet's
 * header. So it has while the chip is writing it on the next lap, when the slot
 * before is newer; and after the driver has restarted the queue, when the last
 * slot is empty. Those are only a doubt, and not a count.
 */
static void queue_check_period(struct hfi1_queue *q)
{
	u64 sum = previous_checksum(q);
	u32 before;

	if (sum == q->prev_checksum || queue_is_lapped(q))
		return;
	q->prev_checksum = sum;
	before = slot_sequence(q, slot_before(q, previous_slot(q)));
	if (before && before % RHF_SEQUENCES + 1 == q->prev_sequence &&
	    slot_sequence(q, q->nr_entries - 1))
		queue_lose(q, queue_period(q), false);
	else
		queue_lose(q, 0, false);
}

static void queue_catch_up(struct hfi1_queue *q)
{
	u32 period = queue_period(q), mine = cursor_count(q, q->next);
	u32 chip, lost;
	bool first_lap;

	chip = queue_locate(q, &first_lap);
	if (first_lap) {
		/* The driver has zeroed the queue, and the chip began again. */
		queue_set_backlog(q, 0);
		queue_seek(q, 0, true);
		return;
	}

	/* Resume with some room, or the chip would lap us again at once. */
	lost = (chip + period - mine) % period;
	if (lost >= q->nr_entries)
		lost -= q->nr_entries - q->nr_entries / 8;
	queue_seek(q, mine + lost, false);
	if (lost)
		queue_lose(q, lost,
			   ktime_get_ns() - q->caught_up <=
				   (u64)period * MIN_NS_PER_PACKET);
}

/* How far the eager ring moves from *@last to @rhf's buffer. */
static __always_inline u32 buffer_step(u32 *last, u64 rhf, u32 nr_buffers)
{
	u32 index = rhf_eager_index(rhf), from = *last;

	if (likely(index == from) || !(rhf & RHF_USES_EAGER) ||
	    index >= nr_buffers)
		return 0;
	*last = index;
	return from == U32_MAX ? 0 : (index + nr_buffers - from) % nr_buffers;
}

/*
 * The eager ring wraps on its own. Follow the later entries to see how far it
 * has gone: the chip may be writing one buffer past the last of them. This
 * may be asked twice of the same entry.
 */
static __always_inline bool queue_payload_survived(struct hfi1_queue *q,
						   u64 rhf)
{
	u32 nr_buffers = hfi1_get(u16, q->rcd, RCD_EGR_ALLOCED), i;

	/* The copy of the payload comes first. */
	dma_rmb();
	for (i = 0; i < q->nr_entries; i++) {
		u64 later = slot_rhf(q, q->ahead.slot);

		if (rhf_sequence(later) != q->ahead.sequence)
			break;
		q->buffers_ahead +=
			buffer_step(&q->ahead_buffer, later, nr_buffers);
		cursor_step(q, &q->ahead);
	}
	q->buffers_ahead -=
		min(q->buffers_ahead, buffer_step(&q->buffer, rhf, nr_buffers));
	return q->buffers_ahead + 1 < nr_buffers;
}

/* Where @len bytes of payload lie, or NULL if not within an eager buffer. */
static __always_inline const u8 *queue_payload(const struct hfi1_queue *q,
					       u64 rhf, u32 len)
{
	const struct eager_buffer *buffers = hfi1_ptr(q->rcd, RCD_EGR_TIDS);
	u32 index = rhf_eager_index(rhf), offset = rhf_eager_offset(rhf);

	if (index >= hfi1_get(u16, q->rcd, RCD_EGR_ALLOCED) ||
	    offset + len > hfi1_get(u32, q->rcd, RCD_EGR_TID_SIZE) ||
	    !buffers[index].data)
		return NULL;
	return buffers[index].data + offset;
}

static void drop_payload(struct opasnc_packet *pkt, struct opasnc_span *span)
{
	if (span[1].len)
		pkt->known = span[0].len;
	span[1].len = 0;
}

/*
 * The usual case: the tap keeps every packet whole, so it is copied straight to the
 * end of the open block, and appended once the copy is known to be good. If this
 * returns false, the ring is as it was.
 */
static __always_inline bool
queue_read_whole(struct hfi1_queue *q, struct opasnc_ring_cpu *rc, u64 time)
{
	const u8 *rhf_addr = slot_entry(q, q->next.slot + 1) - RHF_LEN;
	u64 rhf = le64_to_cpu(READ_ONCE(*(const __le64 *)rhf_addr));
	struct opasnc_span span[2] = {};
	struct opasnc_packet pkt;
	u32 size;

	if (unlikely(!hfi1_inbound(&pkt, span, rhf_addr, rhf, q->entry_len)) ||
	    !record_fits_whole(rc, &pkt, &q->marks))
		return false;
	span[1].data = queue_payload(q, rhf, span[1].len);
	if (unlikely(!span[1].data && span[1].len))
		return false;

	size = record_whole_size(&pkt, &q->marks);
	record_data(&pkt,
		    record_begin(q->tap, &pkt, rc->pos, size, &q->marks, time),
		    KEEP_ALL, rc->pos + size);
	if (unlikely(!queue_payload_survived(q, rhf) || queue_is_lapped(q))) {
		memset(rc->pos, 0, size);
		return false;
	}
	record_append(q->tap, rc, SNC_INBOUND, size, time);
	return true;
}

/* Copy out the next entry and publish it. False if the chip got there first. */
static noinline bool queue_read_any(struct hfi1_queue *q, u8 *bounce, u64 *time)
{
	u8 entry[ENTRY_MAX_LEN] __aligned(8);
	const u8 *rhf_addr = entry + q->entry_len - RHF_LEN;
	struct opasnc_span span[2] = {};
	struct opasnc_packet pkt;
	const u8 *payload;
	bool valid;
	u32 want;
	u64 rhf;

	memcpy(entry, slot_entry(q, q->next.slot), q->entry_len);
	rhf = le64_to_cpup((const __le64 *)rhf_addr);
	valid = hfi1_inbound(&pkt, span, rhf_addr, rhf, q->entry_len);

	payload = queue_payload(q, rhf, span[1].len);
	span[1].data = bounce;
	if (payload)
		copy_span(bounce, payload,
			  min(span[1].len,
			      opasnc_tap_wanted_len(q->tap, SNC_INBOUND, rhf,
						    span[0])));
	if (!queue_payload_survived(q, rhf) || !payload)
		drop_payload(&pkt, span);
	if (queue_is_lapped(q))
		return false;

	if (!valid) {
		opasnc_tap_lose(q->tap, SNC_INBOUND, OPASNC_LOST_UNREADABLE, 1);
		return true;
	}
	want = opasnc_tap_select(q->tap, &pkt);
	if (want)
		*time = opasnc_tap_record(q->tap, &pkt, want, &q->marks, *time);
	return true;
}

/* How many entries have arrived, up to @most. */
static u32 queue_count_new(const struct hfi1_queue *q, u32 most)
{
	struct queue_cursor at = q->next;
	u32 count = 0;

	/* Entries arrive in order, so in a busy queue one look does. */
	if (at.slot + most <= q->nr_entries &&
	    slot_sequence(q, at.slot) == at.sequence &&
	    slot_sequence(q, at.slot + most - 1) ==
		    (at.sequence + most - 2) % RHF_SEQUENCES + 1)
		return most;
	for (; count < most && slot_sequence(q, at.slot) == at.sequence;
	     count++)
		cursor_step(q, &at);
	return count;
}

/*
 * All @count had arrived when the clock is read, so one reading does for them.
 * Returns how many were tried.
 */
static u32 queue_read_new(struct hfi1_queue *q, u8 *bounce, u32 count)
{
	u64 time = opasnc_ring_now(q->tap->ring);
	struct opasnc_ring_cpu *rc = opasnc_ring_here(q->tap->ring);
	const bool whole = opasnc_tap_keeps_all(q->tap);
	u32 done;

	/* An entry is read after the sequence that announced it. */
	dma_rmb();
	for (done = 0; done < count; done++) {
		if (!(whole && queue_read_whole(q, rc, time)) &&
		    !queue_read_any(q, bounce, &time))
			break;
		if (unlikely(q->backlog))
			queue_count_backlog(q, 1);
		q->prev_sequence = q->next.sequence;
		cursor_step(q, &q->next);
	}
	opasnc_count_paths(q->tap->adapter, OPASNC_PATH_RX_USER, done);
	if (likely(done == count))
		return done;
	queue_catch_up(q);
	return done + 1;
}

u32 hfi1_queue_read(struct hfi1_queue *q, u8 *bounce, u32 budget)
{
	u32 done = 0;

	queue_check_period(q);
	while (done < budget) {
		u32 count = queue_count_new(q, budget - done);

		if (!count) {
			if (queue_is_lapped(q))
				queue_catch_up(q);
			else
				q->caught_up = ktime_get_ns();
			count = queue_count_new(q, budget - done);
		}
		if (!count)
			break;
		done += queue_read_new(q, bounce, count);
	}
	if (done)
		q->prev_checksum = previous_checksum(q);
	return done;
}

bool hfi1_queue_open(struct hfi1_queue *q, struct opasnc_tap *tap, u32 context,
		     const void *rcd, enum queue_start start)
{
	const struct chip_queue set =
		hfi1_chip_queue(tap->adapter->chip, context);
	bool first_lap;
	u32 chip;

	*q = (struct hfi1_queue){
		.tap = tap,
		.entries = hfi1_ptr(rcd, RCD_HDRQ),
		.nr_entries = set.nr_entries,
		.entry_len = set.entry_len,
		.marks = { ERF_EXT_MARKS, ERF_MARK_POLLED,
			   cpu_to_be16(context) },
		.caught_up = ktime_get_ns(),
	};
	/* With a multiple of 13 entries, every lap would look the same. */
	if (!q->entries || !(q->nr_entries % RHF_SEQUENCES) ||
	    !hfi1_entry_len_is_valid(q->entry_len))
		return false;

	q->rcd = rcd;
	chip = queue_locate(q, &first_lap);
	if (start == QUEUE_FROM_OLDEST)
		queue_set_backlog(q, first_lap ? chip : q->nr_entries - 1);
	queue_seek(q, chip + queue_period(q) - q->backlog, first_lap);
	return true;
}
