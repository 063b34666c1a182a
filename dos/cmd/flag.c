/* FLAG shows and changes the attributes of files. */

#include "tree/tree.h"

static char *usage =
	"FLAG [path [[+ | -] attribute...] [SUB]]\r\n"
	"  RO  read-only     RW  read-write    S   shareable       NS  not shareable\r\n"
	"  A   archive       H   hidden        SY  system          T   transactional\r\n"
	"  P   purge         X   execute only  RA  read audit      WA  write audit\r\n"
	"  CI  copy inhibit  DI  delete inh.   RI  rename inhibit  I   indexed\r\n"
	"  ALL               N   normal        SUB in the directories below too\r\n";

static struct flags flags;
static int below;

static void show_directory(struct place *file)
{
	static struct place shown;
	struct place directory;

	directory = *file;
	leave(&directory);
	if (compare_names(directory.path, shown.path))
		print("%s\n", full_name(&directory));
	shown = directory;
}

static void flag(struct place *place, struct entry *entry)
{
	unsigned code;

	if (flags.set[0] & EXECUTE_ONLY && !fits_pattern(entry->name, "*.EXE") && !fits_pattern(entry->name, "*.COM")) {
		cannot("flag", place, "only an .EXE or .COM file can be execute-only");
	} else if ((code = change_flags(place, entry, &flags)) != 0) {
		cannot("flag", place, explain_file(code));
	} else {
		if (below)
			show_directory(place);
		print("    %-12s  [ %s ]\n", entry->name, flags_text(entry, " "));
	}
}

int main(void)
{
	struct selection selection;
	char path[LINE_SIZE], word[LINE_SIZE];

	read_arguments(usage);
	take_whole_path(path, sizeof path);
	while (take_flag_word(word, sizeof word)) {
		if (starts_with(word + (*word == '/'), "SUB"))
			below = 1;
		else
			take_flags(word, &flags, 0);
	}
	if (!*path && names_any(&flags))
		mistyped("Name the files first, as in FLAG *.* RO.");
	if (flags.clear[0] & EXECUTE_ONLY)
		mistyped("Execute Only cannot be cleared. Erase the file, and install it again.");
	select_on_server(path, &selection);
	each_selected(&selection, FIND_FILES, below, flag);
	return errorlevel;
}
