/* PURGE destroys erased files, so that SALVAGE cannot bring them back. */

#include "tree/tree.h"

static char *usage = "PURGE [path] [/ALL (in the directories below too)]\r\n";

static struct selection selection;
static byte purged[BIG];
static int has_heading;

static void purge(struct place *directory, struct erased *erased)
{
	unsigned code;

	begin_on_erased(NCP87_PURGE, erased);
	if ((code = send()) != 0) {
		cannot_with_erased("purge", directory, erased, explain_file(code));
		return;
	}
	if (!has_heading)
		print("%s\n", full_name(directory));
	has_heading = 1;
	print("    %s\n", erased->entry.name);
	big_count(purged);
}

static void purge_directory(struct place *directory)
{
	has_heading = 0;
	each_erased(directory, pattern_of(&selection), purge);
}

int main(void)
{
	char path[LINE_SIZE];
	int below = 0;

	read_arguments(usage);
	take_whole_path(path, sizeof path);
	while (next_option()) {
		if (!option_is("All"))
			unknown_option();
		below = 1;
	}
	select_on_server(path, &selection);
	each_directory(&selection.directory, below, purge_directory);
	print("Files purged: %s\n", big_text(purged, BIG, 1));
	return errorlevel;
}
