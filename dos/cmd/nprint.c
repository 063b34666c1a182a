/* NPRINT puts files in a print queue, byte for byte. */

#include "files/files.h"
#include "printing/printing.h"
#include "session/session.h"
#include "shell/shell.h"
#include "tree/tree.h"

static char *usage =
	"NPRINT file[,file...] [options]\r\n"
	"  D (delete each file once it is in the queue)\r\n"
	PRINT_USAGE
	SESSION_USAGE;

/* What DOS's directory search fills in. */
static struct {
	byte state[30];
	char name[13];
} match;

static char home[NAME_SIZE]; /* the station's default server, unless U= logs in elsewhere */
static byte open_job[4];
static int has_open_job, deleting, p_is_printer;

static unsigned job_call(unsigned call)
{
	begin(call);
	put_bytes(printing.queue.id, 4);
	put_bytes(open_job, 4);
	return send();
}

/* Half a job must never print. */
static void remove_open_job(void)
{
	if (has_open_job)
		job_call(NCP_REMOVE_JOB);
	has_open_job = 0;
}

/* Gives the six-byte handle of the job's file. */
static unsigned create_job(char *path, byte *handle)
{
	struct job job, *created = (struct job *)reply;
	char *name = base_name(path);
	unsigned code;

	memset(&job, 0, sizeof job);
	memset(job.target_server, 0xFF, sizeof job.target_server);
	memset(job.target_time, 0xFF, sizeof job.target_time);
	set_word(job.type, printing.form);
	job.control[0] = JOB_RESTARTS;
	job.tab_size = printing.tab_size;
	set_word(job.copies, printing.copies);
	set_word(job.print_flags, printing.flags);
	set_word(job.lines, PAGE_LINES);
	set_word(job.columns, PAGE_COLUMNS);
	copy(job.description, sizeof job.description, name);
	copy((char *)job.form_name, sizeof job.form_name, printing.form_name);
	copy(job.banner_user, sizeof job.banner_user, printing.user);
	copy(job.banner_text, sizeof job.banner_text, *printing.banner ? printing.banner : name);
	copy(job.header_name, sizeof job.header_name, name);
	copy_part(job.directory, sizeof job.directory, path, name - path);

	begin(NCP_CREATE_JOB);
	put_bytes(printing.queue.id, 4);
	put_bytes(&job, sizeof job);
	if ((code = send()) != 0)
		return code;
	has_open_job = 1;
	memcpy(open_job, created->number, 4);
	memcpy(handle + 2, created->handle, 4);
	*(unsigned *)handle = *(unsigned *)created->handle + 1; /* as NetWare makes six bytes of four */
	return 0;
}

static unsigned submit(struct file *file, char *path)
{
	byte handle[6], offset[4];
	unsigned code = create_job(path, handle), count;

	memset(offset, 0, 4);
	while (!code && (count = read_block(file)) > 0) {
		begin(NCP_WRITE_FILE);
		put_byte(0);
		put_bytes(handle, 6);
		put_bytes(offset, 4);
		put_word(count);
		put_bytes(file->block, count);
		code = send();
		advance(offset, count);
		dos(DOS_CHECK_INPUT, 0, 0, 0); /* lets DOS see a Ctrl-C */
		if (interrupted)
			fail("Stopped. %s is not queued.", path);
	}
	if (code || file->code)
		return code ? code : file->code;
	if ((code = job_call(NCP_START_JOB)) == 0)
		has_open_job = 0;
	return code;
}

static int delete_printed(char *path)
{
	struct place place;
	unsigned code;

	if (names_volume(path)) {
		check(find_on_volume(path, &place));
		code = erase_path(place.server, place.path);
	} else {
		code = erase_path(0, path);
	}
	if (code)
		warn("Cannot delete %s: %s.\n", path, explain(code));
	return !code;
}

static int print_file(char *path)
{
	struct file file;
	unsigned code = open_file(&file, path);

	if (code) {
		warn("Cannot read %s: %s.\n", path, explain(code));
		return 0;
	}
	code = submit(&file, path);
	close_file(&file);
	remove_open_job();
	if (code)
		warn("Cannot print %s to %s: %s.\n", path, printing.queue.name, explain(code));
	else
		print("%s is job %u in queue %s on server %s.\n", path, word_at(open_job), printing.queue.name, current_server_name());
	return !code && (!deleting || delete_printed(path));
}

/* Gives the next file's name. Hidden and system files do not match. */
static char *next_match(char *pattern, struct search *search)
{
	static struct entry entry;
	struct place place;
	char name[SHORT_NAME_SIZE];

	if (!names_volume(pattern)) {
		dos(DOS_SET_TRANSFER_AREA, 0, 0, (unsigned)&match);
		if (dos(search->begun ? DOS_FIND_NEXT : DOS_FIND_FIRST, 0, 0, (unsigned)pattern))
			return NULL;
		search->begun = 1;
		return match.name;
	}
	check(find_on_volume(pattern, &place));
	copy(name, sizeof name, last_name(&place));
	leave(&place);
	return next_entry(&place, name, 0, search, &entry) ? (char *)NULL : entry.name;
}

static int print_matches(char *pattern)
{
	struct search search;
	char path[LINE_SIZE], *name;
	int matched = 0, done = 1;

	if (!has_wildcard(pattern))
		return print_file(pattern);
	for (search.begun = 0; (name = next_match(pattern, &search)) != NULL; matched = 1) {
		copy_part(path, sizeof path, pattern, base_name(pattern) - pattern);
		append(path, sizeof path, name);
		done &= print_file(path);
	}
	if (!matched)
		warn("No file matches %s.\n", pattern);
	return matched && done;
}

/* S= names the queue's server, and SYS: is still the volume that the station means by it. */
static int print_named(char *typed)
{
	char path[LINE_SIZE], *c = typed;

	while (*c && *c != ':' && !is_slash(*c))
		c = next_char(c);
	if (!names_volume(typed) || *c != ':' || !*home || same(home, current_server_name()))
		return print_matches(typed);
	if (!find_server(home)) {
		warn("Cannot read %s from server %s. ATTACH to %s, or use a drive letter.\n", typed, home, current_server_name());
		return 0;
	}
	format(path, sizeof path, "%s/%s", home, typed);
	return print_matches(path);
}

static int take_file(char *path, unsigned size)
{
	take_path(path, size);
	to_upper(path);
	return *path && *arguments != '=' && !strchr(path, '=');
}

static void take_options(char *line)
{
	for (arguments = line; next_print_option();) {
		if (option_is("Server")) /* it counts for more than a configuration's */
			*printing.queue_server = 0;
		if (option_is("User"))
			*home = 0;
		if (option_is("Delete"))
			deleting = 1;
		else if (option_is("Password") && *arguments == '=' && !p_is_printer)
			session_option();
		else if (!print_option() && !session_option())
			take_other_word();
	}
}

/* What the user named must be there, since a job on the wrong paper cannot be called back.
 * What only a configuration asked for is left out, with a warning. */
static void need(char *trouble, int was_named)
{
	if (trouble && was_named)
		fail("%s Nothing was printed.", trouble);
	if (trouble) {
		warn("%s The job goes without it.\n", trouble);
		printing.fell_short = 1;
	}
}

static void settle_options(char *line)
{
	int form_was_named;

	if (!find_shell()) /* no batch file of Novell's runs here, so add nothing unasked */
		printing.flags = NO_FORM_FEED;
	if (server)
		copy(home, sizeof home, current_server_name());
	take_options(line);
	if ((p_is_printer = password_is_a_number()) != 0)
		take_options(line);
	form_was_named = *printing.form_name;
	open_session(1);
	if (*printing.job || (shell != &own_connection && lacks_destination())) {
		need(read_job_configuration(), 1);
		take_options(line); /* they count for more than the configuration */
	}
	complete_printing();
	if (*printing.form_name)
		need(find_form(printing.form_name, &printing.form), form_was_named);
}

int main(void)
{
	char path[LINE_SIZE], *files, *rest;
	int done = 1;

	read_arguments(usage);
	files = arguments;
	do {
		if (!take_file(path, sizeof path))
			mistyped("Name the file first, as in NPRINT REPORT.TXT Q=LASER.");
		if (has_wildcard(path))
			check_name(base_name(path));
	} while (take_keyword(&arguments, ","));
	rest = arguments;
	if (take_word(&rest, path, sizeof path, "/=") && strchr(path, '.')) /* B.TXT would pass for a banner */
		mistyped("Put a comma before %s, if it is a further file.", path);
	settle_options(arguments);
	at_quit(remove_open_job);
	arguments = files;
	do {
		take_file(path, sizeof path);
		done &= print_named(path);
	} while (take_keyword(&arguments, ","));
	return done && !printing.fell_short ? DONE : FAILED;
}
