/* CAPTURE sends what is printed on an LPT port to a queue, or to a file on a server. */

#include "drives/drives.h"
#include "files/files.h"
#include "printing/printing.h"

#define MAY_CREATE 0x08 /* among a directory's rights */

static char *usage =
	"CAPTURE [options]\r\n"
	"  SH (show the ports)  L=port number  S=server  CR=file on a server\r\n"
	PRINT_USAGE
	"  TI=seconds of silence that end a job  K (print what there is if cut off)\r\n"
	"  AU (a job ends when the port is closed)  NA (only at ENDCAP or the timeout)\r\n";

/* VLM does not say which. */
static char *no_file = "that is not a file's name, or the file is in use, read-only, hidden or not yours to replace";

static char server_name[NAME_SIZE], file_name[LINE_SIZE];
static struct place file;
static int showing;

static void take_file_name(void)
{
	start_value();
	if (!take_path(file_name, sizeof file_name))
		mistyped("The option CR needs a file's name.");
	to_upper(file_name);
}

static void take_server_name(void)
{
	option_name(server_name, sizeof server_name);
	*printing.queue_server = 0; /* S= counts for more than a configuration's server */
}

static void take_option(void)
{
	if (option_is("SHow"))
		showing = 1;
	else if (option_is("Local") || option_is("LPT"))
		printing.port = option_port();
	else if (option_is("Server"))
		take_server_name();
	else if (option_is("TImeout"))
		printing.timeout = option_number(0, MAX_TIMEOUT);
	else if (option_is("Autoendcap"))
		printing.joins_jobs = 0;
	else if (option_is("NoAutoendcap"))
		printing.joins_jobs = 1;
	else if (option_is("Keep"))
		printing.flags |= KEEP_IF_CUT_OFF;
	else if (option_is("CReate"))
		take_file_name();
	else if (!print_option())
		take_other_word();
}

static void take_options(char *line)
{
	for (arguments = line; next_print_option();)
		take_option();
}

static void show(int which)
{
	struct capture c;
	char queue[NAME_SIZE];

	if ((server = shell_ports()->find_capture(which, &c)) == 0) {
		print("LPT%u: is not captured.\n", which + 1);
		return;
	}
	if (c.to_file) {
		print("LPT%u: is captured to a file on server %s.\n", which + 1, current_server_name());
		return;
	}
	object_name(c.queue, queue, sizeof queue);
	print("LPT%u: is captured to queue %s on server %s.\n", which + 1, queue, current_server_name());
	print("    C=%u F=%u TI=%u ", c.copies, c.form, c.timeout);
	print(c.flags & BANNER ? "B=%s " : "NB ", c.banner);
	print(c.flags & EXPAND_TABS ? "T=%u " : "NT ", c.tab_size);
	print("%s %s %s%s\n", c.flags & NO_FORM_FEED ? "NFF" : "FF", c.flags & NOTIFY ? "NOTI" : "NNOTI",
		c.joins_jobs ? "NA" : "AU", c.flags & KEEP_IF_CUT_OFF ? " K" : "");
}

/* Otherwise the user would learn of it only when printing fails. */
static void check_rights(void)
{
	unsigned code;

	begin(NCP_GET_QUEUE_STATUS);
	put_bytes(printing.queue.id, 4);
	if ((code = send()) != 0)
		fail("Cannot print to %s: %s.", printing.queue.name, explain(code));
}

/* A file that cannot be made is best refused while the earlier capture still stands. */
static void find_file(void)
{
	char directory[LINE_SIZE], *slash;
	unsigned code;

	check(find_place(file_name, &file));
	if (!file.server)
		fail("The shell can capture only to a file on a server, and %s is on a local drive.", file_name);
	server = file.server;
	slash = last_of(file.path, file.path + strlen(file.path), '\\');
	copy_part(directory, sizeof directory, file.path, slash ? slash - file.path : volume_length(file.path));
	begin(NCP_GET_DIRECTORY_RIGHTS);
	put_byte(0);
	put_name(directory, strlen(directory));
	if ((code = send()) != 0)
		fail("Cannot capture to %s: %s.", file.path, explain(code));
	if (!(reply[0] & MAY_CREATE))
		fail("Cannot capture to %s: you may not create files there.", file.path);
}

/* The capture is made without what cannot be honoured, or the station would print nowhere. */
static void go_on_without(char *trouble)
{
	if (trouble) {
		warn("%s The port is captured without it.\n", trouble);
		printing.fell_short = 1;
	}
}

static void find_destination(void)
{
	if (*file_name) {
		find_file();
		return;
	}
	complete_printing();
	check_rights();
	if (*printing.form_name)
		go_on_without(find_form(printing.form_name, &printing.form));
}

/* A shell tries a new capture only once the earlier one has ended. One to a file cannot be taken up again. */
static int capture_again(unsigned port, unsigned on_server, struct capture *earlier)
{
	char queue[NAME_SIZE];

	if (!on_server || earlier->to_file)
		return 0;
	server = on_server;
	earlier->port = port;
	object_name(earlier->queue, queue, sizeof queue);
	return shell_ports()->capture(earlier, NULL, queue, earlier->queue) == 0;
}

static void start(unsigned port)
{
	struct capture c, earlier;
	unsigned code, earlier_server = shell_ports()->find_capture(port, &earlier);

	if (earlier_server && (code = shell_ports()->end_capture(port, 0)) != 0)
		fail("Cannot end the earlier capture of LPT%u: %s.", port + 1, explain(code));
	memset(&c, 0, sizeof c);
	c.port = port;
	c.flags = printing.flags;
	c.tab_size = printing.tab_size;
	c.copies = printing.copies;
	c.form = printing.form;
	c.joins_jobs = printing.joins_jobs;
	c.timeout = printing.timeout;
	copy(c.banner, sizeof c.banner, *printing.banner ? printing.banner : "LST:");
	copy(c.form_name, sizeof c.form_name, printing.form_name);
	set_word(c.lines, PAGE_LINES);
	set_word(c.columns, PAGE_COLUMNS);
	if (*file_name)
		code = shell_ports()->capture_to_file(&c, file.path);
	else
		code = shell_ports()->capture(&c, printing.user, printing.queue.name, printing.queue.id);
	if (code)
		fail("Cannot capture LPT%u: %s. %s", port + 1, *file_name ? no_file : explain(code),
			capture_again(port, earlier_server, &earlier) ? "It is captured as before." : "The port is local now.");
	print("LPT%u: is captured to %s %s on server %s.\n", port + 1, *file_name ? "file" : "queue",
		*file_name ? file.path : printing.queue.name, current_server_name());
}

int main(void)
{
	char *line, *trouble;
	unsigned port;

	read_arguments(usage);
	take_options(line = arguments);
	need_shell();
	fail_disk_errors(); /* VLM asks about a file in use, and Abort would leave the port local */
	if (showing) {
		for (port = 0; port < shell_ports()->ports(); port++)
			show(port);
		return DONE;
	}
	check(use_server(server_name));
	if (*printing.job || (!*file_name && lacks_destination())) {
		trouble = read_job_configuration();
		if (!*printing.queue.name && !*file_name) /* any other queue would be a guess */
			check(trouble);
		go_on_without(trouble);
		take_options(line); /* they count for more than the configuration */
	}
	if (printing.port >= shell_ports()->ports())
		fail("%s has %u printer ports. For VLM, NETWORK PRINTERS in NET.CFG sets that.", shell->name, shell_ports()->ports());
	find_destination();
	start(printing.port);
	return printing.fell_short ? FAILED : DONE;
}
