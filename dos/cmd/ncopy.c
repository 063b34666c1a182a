/* NCOPY copies files with their attributes. Within a server, their bytes do not cross the network. */

#include "../cmd/ncopy.h"
#include "shell/shell.h"

static char *usage =
	"NCOPY path [[TO] path] [options]\r\n"
	"  /S  the directories below too     /E  with /S, also the empty ones\r\n"
	"  /A  only files that are flagged A  /M  the same, and clear that flag\r\n"
	"  /C  leave NetWare's attributes    /I  say when a local drive loses them\r\n"
	"  /V  read each copy back           /F  write sparse files in full\r\n";

static struct selection from, to;
static int below, with_empty, only_changed, clear_archive;
static byte copied[BIG];
static int matched;

/* The directory that files are being copied to. */
static struct place into;
static enum { UNSEEN, READY, UNUSABLE } into_state;
static int has_copied; /* a file to it */

/* Makes a directory, and those above it that are missing. */
static int make_path(struct place *directory)
{
	struct place part;
	struct entry entry;
	char *end = directory->path;
	unsigned code;

	if (describe(directory, &entry) == 0 && is_directory(&entry))
		return 1;
	part = *directory;
	do {
		end = strchr(end + 1, '\\');
		copy_part(part.path, sizeof part.path, directory->path, end ? end - directory->path : strlen(directory->path));
		if (describe(&part, &entry))
			code = make_directory(&part);
		else
			code = is_directory(&entry) ? 0 : NAME_EXISTS;
		if (code)
			cannot("make the directory", &part, explain_file(code));
	} while (end && !code);
	if (code && lies_within(&to.directory, &part))
		quit(FAILED); /* nothing else can be copied either */
	return !code;
}

/* The copy of such a directory would be copied again, or would replace files that have yet to be copied. */
static int falls_into_source(struct place *source, struct place *target)
{
	return below && lies_within(target, &from.directory) && compare_names(target->path, source->path);
}

static int prepare_directory(struct place *source)
{
	if (into_state != UNSEEN)
		return into_state == READY;
	into_state = UNUSABLE;
	if (falls_into_source(source, &into)) {
		cannot("copy", source, "its files would land among those being copied. Copy to another directory first");
	} else if (make_path(&into)) {
		into_state = READY;
		print("From %s\n", full_name(source));
		print("To   %s\n", full_name(&into));
	}
	return into_state == READY;
}

static void mark_archived(struct place *place, struct entry *entry)
{
	unsigned code;

	entry->attributes[0] &= ~ARCHIVE_NEEDED;
	if ((code = set_attributes(place, entry->attributes)) != 0)
		cannot("clear the archive flag of", place, explain_file(code));
}

static void copy_match(struct place *file, struct entry *entry)
{
	struct place place;
	char name[SHORT_NAME_SIZE];

	matched = 1;
	if (only_changed && !(entry->attributes[0] & ARCHIVE_NEEDED))
		return;
	place = *file;
	leave(&place);
	if (!prepare_directory(&place))
		return;
	place = into;
	rename_by_pattern(entry->name, pattern_of(&to), name, sizeof name);
	if (!enter(&place, name)) {
		cannot("copy", file, "the new path would be too long");
	} else if (has_copied && lies_within(file, &place)) {
		return; /* the search of NCOPY *.* *.BAK has come to the copies */
	} else if (copy_file(file, entry, &place)) {
		has_copied = 1;
		print("     %-12s to %s\n", entry->name, name);
		big_count(copied);
		if (clear_archive)
			mark_archived(file, entry);
	}
}

struct renaming {
	char new[SHORT_NAME_SIZE], old[SHORT_NAME_SIZE];
};

static struct place *renamed_in;
static struct renaming previous;

static void offer_renaming(struct place *file, struct entry *entry)
{
	struct renaming renaming;

	rename_by_pattern(entry->name, to.pattern, renaming.new, sizeof renaming.new);
	copy(renaming.old, sizeof renaming.old, entry->name);
	offer_row(&renaming);
}

static void offer_renamings(void)
{
	each_match(renamed_in, pattern_of(&from), FIND_FILES, offer_renaming);
}

static int by_new_name(struct renaming *a, struct renaming *b)
{
	int order = compare_names(a->new, b->new);

	return order ? order : compare_names(a->old, b->old);
}

static void refuse_if_taken(struct renaming *renaming)
{
	if (!compare_names(renaming->new, previous.new))
		fail("Cannot copy both %s and %s to the one file %s.%s", previous.old, renaming->old, renaming->new,
			has_wildcard(to.pattern) ? "" : " To make it a directory, end it with \\.");
	previous = *renaming;
}

/* Otherwise each copy would replace the one before it. */
static void check_new_names(struct place *directory)
{
	renamed_in = directory;
	*previous.new = 0;
	each_in_order(sizeof previous, offer_renamings, by_new_name, refuse_if_taken);
}

static void copy_directory(struct place *source)
{
	char *rest = source->path + strlen(from.directory.path);

	into = to.directory;
	into_state = UNSEEN;
	has_copied = 0;
	if (*rest && !enter(&into, rest + is_slash(*rest))) {
		cannot("copy", source, "the new path would be too long");
		return;
	}
	if (with_empty)
		prepare_directory(source);
	each_match(source, pattern_of(&from), FIND_FILES, copy_match);
}

/* A name that is not there yet is a directory's if it ends in a slash, or if a whole directory goes to it. */
static void find_target(char *path)
{
	int names_directory = ends_in(path, '\\') || ends_in(path, '/') || below || !*from.pattern;

	if (names_directory && !has_wildcard(path))
		locate(path, &to.directory);
	else
		select_files(path, &to);
	if (falls_into_source(&from.directory, &to.directory))
		fail("Cannot copy a directory into one that lies below it.");
	if (compare_names(pattern_of(&to), "*.*"))
		each_directory(&from.directory, below, check_new_names);
}

static void read_options(void)
{
	while (next_option()) {
		if (option_is("Subdirectories"))
			below = 1;
		else if (option_is("Empty"))
			with_empty = 1;
		else if (option_is("Archive"))
			only_changed = 1;
		else if (option_is("M"))
			only_changed = clear_archive = 1;
		else if (option_is("Copy"))
			copying.plain = 1;
		else if (option_is("Inform"))
			copying.inform = 1;
		else if (option_is("Verify"))
			copying.verify = 1;
		else if (!option_is("Force")) /* every byte is written in any case */
			unknown_option();
	}
	if (with_empty && !below)
		mistyped("/E goes with /S.");
}

int main(void)
{
	char source[LINE_SIZE], target[LINE_SIZE];

	read_arguments(usage);
	if (same(arguments, "/H") || same(arguments, "/HELP")) {
		write_bytes(usage, strlen(usage));
		return DONE;
	}
	if (!take_whole_path(source, sizeof source))
		mistyped("Name what to copy, as in NCOPY *.DBF TO SYS:BACKUP.");
	take_new_name(target, sizeof target);
	if (*arguments != '/')
		end_of_arguments();
	read_options();
	find_shell();
	fail_disk_errors(); /* Abort would leave a part of a file */
	at_quit(discard_unfinished);
	select_files(source, &from);
	find_target(target);
	each_directory(&from.directory, below, copy_directory);
	if (!matched && !(with_empty && !compare_names(pattern_of(&from), "*.*")))
		none_match(&from);
	print("Files copied: %s\n", big_text(copied, BIG, 1));
	return errorlevel;
}
