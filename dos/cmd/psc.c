/* PSC shows and controls the printers of a print server. */

#include "printing/printing.h"
#include "shell/shell.h"

static char *usage =
	"PSC [PS=print server] [P=printer number] [action...]\r\n"
	"  STAT (status)  STAR (start)  STO (stop, and discard the job)  STO K (keep it)\r\n"
	"  PAU (stop, and hold the job)  AB (abort the job)  FF (form feed)\r\n"
	"  M [character] (mark the top of the form)  MO F=form (mount it)\r\n"
	"  SET PSC=PSname Pnumber gives the defaults.\r\n";

/* Commands */
#define PRINTER_STATUS 0x05
#define STOP 0x06
#define START 0x07
#define MOUNT 0x08
#define EJECT 0x0A
#define MARK 0x0B
#define JOB_STATUS 0x0D
#define ABORT 0x0E

/* What becomes of the job */
#define HOLD 0
#define RETURN 1
#define DISCARD 2

#define NO_PRINTER 0x302
#define PRINTERS 256
#define ALL_PRINTERS PRINTERS
#define MAX_ACTIONS 16

struct printer_status {
	byte code[2], state, trouble, has_job, mode;
	unsigned form;
	char form_name[16], name[NAME_SIZE];
};

struct job_status {
	byte code[2];
	char server[NAME_SIZE], queue[NAME_SIZE];
	unsigned number;
	char description[50];
	byte progress[12];
	unsigned form;
};

static char *states[] = {
	"Waiting for job", "Waiting for form", "Printing job", "Paused", "Stopped",
	"Mark/Form feed", "Ready to go down", "Not connected", "In private mode"
};

static struct meaning refusals[] = {
	{NO_PRINTER, "there is no such printer. PSC STAT lists them"},
	{0x303, "the print server does not take that value"},
	{0x304, "the printer is busy"},
	{0x306, "the print server is going down"},
	{0x307, "the printer is not connected"},
	{0x309, "it has no job"},
	{0x30C, "the print server is down"},
	{0x30E, "you lack the right. On the server, ncpd printer grant gives it"},
	{0x30F, "the print server does not have that command"},
	{0, NULL}
};

static struct action {
	byte command, value;
	char *verb, *done;
} actions[MAX_ACTIONS];

static char name[NAME_SIZE], form_name[FORM_NAME_SIZE];
static unsigned printer = ALL_PRINTERS, count;
static int keeping;

static void add(int command, int value, char *verb, char *done)
{
	if (count == MAX_ACTIONS)
		mistyped("PSC takes at most %u actions.", MAX_ACTIONS);
	actions[count].command = command;
	actions[count].value = value;
	actions[count].verb = verb;
	actions[count++].done = done;
}

/* The character stands alone, so that an option which follows is not taken for it. */
static int take_mark(void)
{
	char *mark;

	take_keyword(&arguments, "=");
	mark = skip_blanks(arguments);
	if (!*mark || (mark[1] && mark[1] != ' '))
		return '*';
	arguments = mark + 1;
	return *mark;
}

static void take_option(void)
{
	if (option_is("PrintServer"))
		option_name(name, sizeof name);
	else if (option_is("PAUse"))
		add(STOP, HOLD, "pause", "is paused");
	else if (option_is("Printer"))
		printer = option_number(0, PRINTERS - 1);
	else if (option_is("STATus"))
		add(PRINTER_STATUS, 0, "show", NULL);
	else if (option_is("STARt"))
		add(START, 0, "start", "is started");
	else if (option_is("STOp"))
		add(STOP, DISCARD, "stop", "is stopped");
	else if (option_is("Keep"))
		keeping = 1;
	else if (option_is("ABort"))
		add(ABORT, DISCARD, "abort the job on", "has dropped its job");
	else if (option_is("FormFeed"))
		add(EJECT, 0, "send a form feed to", "has fed a form");
	else if (option_is("MOunt") || option_is("MOuntForm"))
		add(MOUNT, 0, "mount the form on", "has the form mounted");
	else if (option_is("Mark"))
		add(MARK, take_mark(), "mark the form of", "has marked the top of the form");
	else if (option_is("PRIvate") || option_is("SHared"))
		fail("PRIVATE and SHARED are for RPRINTER's printers. Use STOP KEEP and START.");
	else if (option_is("CancelDown"))
		fail("There is no CANCELDOWN. DOWN only stops the printers here, so START each one.");
	else if (!option_is("Form"))
		unknown_option();
	if (option_is("Form") || (option_is("MOuntForm") && !option_is("MOunt")) || (option_is("MOunt") && *arguments == '='))
		option_text(form_name, sizeof form_name, "/,");
}

/* PSname needs no equals sign, which SET would not take. */
static void take_options(char *line)
{
	for (arguments = skip_blanks(line); *arguments; arguments = skip_blanks(arguments)) {
		take_keyword(&arguments, "/");
		if (starts_with(arguments, "PS") && arguments[2] && !strchr(" =:", arguments[2])) {
			arguments += 2;
			take_word(&arguments, name, sizeof name, "/,");
		} else if (next_print_option()) {
			take_option();
		}
	}
}

static unsigned form_number(void)
{
	char *rest = form_name;
	unsigned number;

	if (!*form_name)
		mistyped("Name the form to mount, as in MO F=1.");
	if (!take_number(&rest, &number) || *rest)
		check(find_form(form_name, &number));
	if (number > MAX_FORM)
		mistyped("A form has a number from 0 to %u.", MAX_FORM);
	return number;
}

/* Settles the values before anything is done. */
static void complete(struct action *action)
{
	if (action->command != PRINTER_STATUS && printer == ALL_PRINTERS)
		mistyped("Name the printer, as in P=0. PSC STAT lists them.");
	if (action->command == MOUNT)
		action->value = form_number();
	if (keeping && action->value == DISCARD && (action->command == STOP || action->command == ABORT))
		action->value = RETURN;
}

static unsigned command(int code, unsigned number, int value)
{
	byte packet[3];

	packet[0] = code;
	packet[1] = number;
	packet[2] = value;
	return ask_print_server(packet, code == PRINTER_STATUS || code == JOB_STATUS || code == EJECT ? 2 : 3);
}

static unsigned show(unsigned number)
{
	struct printer_status *status = (struct printer_status *)print_server_reply;
	struct job_status *job = (struct job_status *)print_server_reply;
	unsigned code = command(PRINTER_STATUS, number, 0);

	if (code)
		return code;
	print("Printer %u: %s\n", number, status->name);
	print("    %s%s\n", status->state < COUNT(states) ? states[status->state] : "In an unknown state",
		status->trouble == 1 ? ", off line" : status->trouble == 2 ? ", out of paper" : "");
	print("    Mounted form: %u %s\n", status->form, status->form_name);
	if (!command(JOB_STATUS, number, 0))
		print("    Job %u of queue %s, for form %u: %s\n", job->number, job->queue, job->form, job->description);
	return 0;
}

static unsigned show_all(void)
{
	unsigned number, code, shown = 0;

	for (number = 0; number < PRINTERS && !interrupted; number++) {
		if ((code = show(number)) != 0 && code != NO_PRINTER)
			return code;
		shown += !code;
	}
	if (!shown)
		print("Print server %s has no printers.\n", name);
	return 0;
}

static void act(struct action *action)
{
	struct job_status job;
	unsigned code;
	int holds_job = action->command == STOP && action->value == HOLD && !command(JOB_STATUS, printer, 0);

	memcpy(&job, print_server_reply, sizeof job);
	if (action->command != PRINTER_STATUS)
		code = command(action->command, printer, action->value);
	else
		code = printer == ALL_PRINTERS ? show_all() : show(printer);
	if (code)
		fail("Cannot %s the printer: %s.", action->verb,
			find_meaning(refusals, code) ? find_meaning(refusals, code) : problem("the print server refused, with code %04X", code));
	if (action->done)
		print("Printer %u %s.\n", printer, action->done);
	if (holds_job)
		print("If job %u had begun, it is held. QLIST %s RELEASE=%u prints it afresh.\n", job.number, job.queue, job.number);
}

int main(void)
{
	struct object me;
	char defaults[LINE_SIZE], *line;
	unsigned i;

	read_arguments(usage);
	line = arguments;
	get_variable("PSC", defaults, sizeof defaults);
	take_options(defaults);
	take_options(line);
	if (count == 0 && (keeping || *form_name))
		mistyped("KEEP goes with STOP, and F= with MOUNT.");
	if (count == 0)
		add(PRINTER_STATUS, 0, "show", NULL);
	need_shell();
	if (find_server(name)) /* a server's own print server knows only that server's users */
		server = find_server(name);
	need_login(&me);
	for (i = 0; i < count; i++)
		complete(&actions[i]);
	if (!*name)
		copy(name, sizeof name, current_server_name());
	to_upper(name);
	connect_to_print_server(name);
	for (i = 0; i < count; i++)
		act(&actions[i]);
	return DONE;
}
