/* The options that CAPTURE and NPRINT share, with Novell's defaults. */

#include "printing/printing.h"

struct printing printing = {{{0}}, BANNER, 8, 1};

static char *after_queue; /* in the command line */
static int names_printer, queue_names_server, refused_banner;

/* NAME=%USER% NB is NAME= NB if the variable is not set. So a word after a blank is a banner's text only if it is no option. */
static char *loose_word, *loose_text;

static void banner_text(char *text)
{
	if (!refused_banner)
		printing.flags |= BANNER;
	skip_sign();
	if (may_be_next_option()) {
		loose_word = arguments;
		loose_text = text;
	} else {
		take_word(&arguments, text, BANNER_SIZE, "/,");
	}
}

static void form(void)
{
	char *value = arguments, *rest = printing.form_name;

	option_text(printing.form_name, sizeof printing.form_name, "/,");
	to_upper(printing.form_name);
	while (is_digit(*rest))
		rest++;
	printing.form = 0;
	if (*rest)
		return;
	*printing.form_name = 0;
	arguments = value;
	printing.form = option_number(0, MAX_FORM);
}

static void domain(void)
{
	char name[NAME_SIZE];

	option_text(name, sizeof name, "/,");
	if (!printing.fell_short)
		warn("DO=%s has no effect, since there are no domains here. S= names a server.\n", name);
	printing.fell_short = 1;
}

int print_option(void)
{
	if (option_is("Queue")) {
		option_name(printing.queue.name, NAME_SIZE);
		*printing.queue_server = 0;
		after_queue = arguments;
	} else if (option_is("Printer")) {
		printing.printer = option_number(0, 255);
		names_printer = 1;
		if (!after_queue) /* Q= counts for more, and a PRINTCON job's queue for less */
			*printing.queue.name = *printing.queue_server = 0;
	} else if (option_is("Copies")) {
		printing.copies = option_number(1, MAX_COPIES);
	} else if (option_is("Form")) {
		form();
	} else if (option_is("DOmain")) {
		domain();
	} else if (option_is("Banner")) {
		banner_text(printing.banner);
	} else if (option_is("NAMe")) {
		banner_text(printing.user);
	} else if (option_is("NoBanner")) {
		printing.flags &= ~BANNER;
		refused_banner = 1;
	} else if (option_is("Tabs")) {
		printing.tab_size = option_number(1, MAX_TAB_SIZE);
		printing.flags |= EXPAND_TABS;
	} else if (option_is("NoTabs")) {
		printing.flags &= ~EXPAND_TABS;
	} else if (option_is("FormFeed")) {
		printing.flags &= ~NO_FORM_FEED;
	} else if (option_is("NoFormFeed")) {
		printing.flags |= NO_FORM_FEED;
	} else if (option_is("NOTIfy")) {
		printing.flags |= NOTIFY;
	} else if (option_is("NoNOTIfy")) {
		printing.flags &= ~NOTIFY;
	} else if (option_is("Job")) {
		option_text(printing.job, sizeof printing.job, "/,");
	} else {
		return 0;
	}
	return 1;
}

/* A word that is no option is the text in NAME= BOB, and the queue in Q=OFFICE/LASER. Anywhere else it is refused. */
void take_other_word(void)
{
	char *name = arguments;

	while (is_letter(name[-1]))
		name--;
	if (name - (name[-1] == '-') == loose_word && *arguments != '=') {
		arguments = loose_word;
		take_word(&arguments, loose_text, BANNER_SIZE, "/,");
		return;
	}
	if (name - 1 != after_queue || *after_queue != '/')
		unknown_option();
	copy(printing.queue_server, NAME_SIZE, printing.queue.name);
	queue_names_server = 1;
	arguments = name;
	option_name(printing.queue.name, NAME_SIZE);
}

static unsigned ask_for_printers_queue(void)
{
	begin(NCP_GET_PRINTER_QUEUE);
	put_byte(printing.printer);
	return send();
}

/* Only then does the user's default configuration apply, so it never changes a line that prints without it. */
int lacks_destination(void)
{
	return !*printing.queue.name && !names_printer && ask_for_printers_queue();
}

/* Fills in what the options left open. */
void complete_printing(void)
{
	struct object me;

	if (queue_names_server && *printing.queue_server && !find_server(printing.queue_server))
		mistyped("There is no option %s, and you are not attached to a server %s.", printing.queue.name, printing.queue_server);
	check(use_server(printing.queue_server));
	need_login(&me);
	if (!*printing.user)
		copy(printing.user, BANNER_SIZE, me.name);
	if (*printing.queue.name) {
		find_queue(&printing.queue);
		return;
	}
	if (ask_for_printers_queue()) {
		if (printing.printer)
			fail("Server %s has no queue for printer %u. Name one with Q=. QLIST lists them.", current_server_name(), printing.printer);
		fail("Server %s has no default queue. Name one with Q=. QLIST lists them.", current_server_name());
	}
	memcpy(printing.queue.id, reply, 4);
	object_name(printing.queue.id, printing.queue.name, sizeof printing.queue.name);
}
