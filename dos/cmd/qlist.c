/* QLIST lists print queues and their jobs, and holds, releases and removes jobs. */

#include "printing/printing.h"
#include "session/session.h"

#define MAX_JOB 999
#define MAX_ACTIONS 64 /* more than a command line holds */
#define LIST_PAGE 125

/* A queue's status */
#define NO_NEW_JOBS 1
#define STOPPED 4

static char *usage =
	"QLIST                                  List the print queues\r\n"
	"QLIST queue                            List its jobs\r\n"
	"QLIST queue HOLD=job RELEASE=job REMOVE=job\r\n"
	SESSION_USAGE;

static struct object queue;
static struct job job;

static struct action {
	char *verb;
	char *(*run)();
	unsigned number;
} actions[MAX_ACTIONS], *actions_end = actions;

static void begin_queue(unsigned call)
{
	begin(call);
	put_bytes(queue.id, 4);
}

static unsigned job_call(unsigned call, byte *number)
{
	begin_queue(call);
	put_bytes(number, 4);
	return send();
}

static unsigned read_job(byte *number)
{
	unsigned code = job_call(NCP_READ_JOB, number);

	memcpy(&job, reply, sizeof job);
	job.description[sizeof job.description - 1] = 0;
	return code;
}

static unsigned little_word(byte *bytes)
{
	return bytes[1] << 8 | bytes[0];
}

static void list_queues(void)
{
	unsigned code, count = 0;

	for (first_object(&queue); next_object(PRINT_QUEUE, "*", &queue);) {
		if (count++ == 0)
			print("%-24s %4s %7s  %s\n", "Queue", "Jobs", "Servers", "Status");
		begin_queue(NCP_GET_QUEUE_STATUS);
		if ((code = send()) != 0)
			print("%-38s %s\n", queue.name, explain(code));
		else
			print("%-24s %4u %7u  %s%s\n", queue.name, little_word(reply + 8), little_word(reply + 12),
				reply[4] & STOPPED ? "Stopped" : "Ready", reply[4] & NO_NEW_JOBS ? ", takes no jobs" : "");
	}
	if (count == 0)
		print("Server %s has no print queues.\n", current_server_name());
}

/* Divides a number of four bytes by ten until nothing is left. */
static char *decimal(byte *number)
{
	static char text[11];
	char *digit = text + 10;
	unsigned i, rest;

	do {
		for (i = rest = 0; i < 4; i++) {
			rest = rest << 8 | number[i];
			number[i] = rest / 10;
			rest %= 10;
		}
		*--digit = '0' + rest;
	} while (word_at(number) || word_at(number + 2));
	return digit;
}

static char *job_status(void)
{
	if (word_at(job.server_id) || word_at(job.server_id + 2))
		return "Active";
	if (job.control[0] & (USER_HOLD | OPERATOR_HOLD))
		return "Held";
	if (job.control[0] & JOB_OPEN)
		return "Adding";
	return job.target_time[0] == 0xFF ? "Ready" : "Timed";
}

static void show_job(byte *number)
{
	char owner[NAME_SIZE];

	if (read_job(number)) /* it has left meanwhile */
		return;
	object_name(job.owner, owner, sizeof owner);
	print("%4u %-14s %-6s %10s  %s\n", word_at(number), owner, job_status(),
		job_call(NCP_GET_JOB_SIZE, number) ? "" : decimal(reply + 8), job.description);
}

static void list_jobs(void)
{
	byte numbers[LIST_PAGE * 4];
	unsigned position = 1, count, i, code;

	do {
		begin_queue(NCP_LIST_JOBS);
		put_bytes(&position, 2);
		put_word(0);
		if ((code = send()) != 0)
			fail("Cannot list %s: %s.", queue.name, explain(code));
		count = little_word(reply + 4) < LIST_PAGE ? little_word(reply + 4) : LIST_PAGE;
		memcpy(numbers, reply + 8, sizeof numbers);
		if (position == 1 && count == 0)
			print("Queue %s is empty.\n", queue.name);
		else if (position == 1)
			print("%4s %-14s %-6s %10s  %s\n", "Job", "User", "Status", "Bytes", "Description");
		for (i = 0; i < count && !interrupted; i++)
			show_job(numbers + i * 4);
		position += count;
	} while (count == LIST_PAGE && !interrupted);
}

/* An action returns why it failed, or NULL. */
static char *reason(unsigned code)
{
	return code ? explain(code) : (char *)NULL;
}

static unsigned write_job(void)
{
	begin_queue(NCP_CHANGE_JOB);
	put_bytes(&job, sizeof job);
	return send();
}

/* An operator's hold on another's job is one that its owner cannot lift. */
static char *hold(byte *number)
{
	struct object me;
	unsigned code = read_job(number);

	who_am_i(&me);
	job.control[0] |= same_bytes(job.owner, me.id, 4) ? USER_HOLD : OPERATOR_HOLD;
	return reason(code ? code : write_job());
}

static char *release(byte *number)
{
	unsigned code = read_job(number);

	job.control[0] &= ~(USER_HOLD | OPERATOR_HOLD);
	if (code || (code = write_job()) != 0)
		return reason(code);
	return !read_job(number) && (job.control[0] & OPERATOR_HOLD) ? "an operator holds it" : (char *)NULL;
}

static char *remove(byte *number)
{
	return reason(job_call(NCP_REMOVE_JOB, number));
}

static void plan(char *verb, char *(*run)())
{
	actions_end->verb = verb;
	actions_end->run = run;
	actions_end->number = option_number(1, MAX_JOB);
	actions_end++;
}

static int act(struct action *action)
{
	byte number[4];
	char *why;

	set_word(number, action->number);
	set_word(number + 2, 0);
	if ((why = (*action->run)(number)) != NULL)
		warn("Job %u was not %s: %s.\n", action->number, action->verb, why);
	else
		print("Job %u is %s.\n", action->number, action->verb);
	return !why;
}

int main(void)
{
	struct action *action;
	char name[LINE_SIZE], *rest;
	int done = 1;

	read_arguments(usage);
	rest = arguments;
	if (take_word(&rest, name, sizeof name, "/=") && *rest != '=') {
		if (!copy(queue.name, NAME_SIZE, name))
			mistyped("A name has at most %u characters.", NAME_SIZE - 1);
		arguments = rest;
	}
	while (next_option()) {
		if (option_is("Queue"))
			option_name(queue.name, NAME_SIZE);
		else if (option_is("Hold"))
			plan("held", hold);
		else if (option_is("RELease"))
			plan("released", release);
		else if (option_is("REMove"))
			plan("removed", remove);
		else if (!session_option())
			unknown_option();
	}
	if (!*queue.name && actions_end > actions)
		mistyped("Name the queue first, as in QLIST LASER HOLD=3.");
	open_session(1);
	if (!*queue.name) {
		list_queues();
		return DONE;
	}
	find_queue(&queue);
	if (actions_end == actions)
		list_jobs();
	for (action = actions; action < actions_end; action++)
		done &= act(action);
	return done ? DONE : FAILED;
}
