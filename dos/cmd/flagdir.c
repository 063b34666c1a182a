/* FLAGDIR shows and changes the attributes of directories. */

#include "tree/tree.h"

static char *usage =
	"FLAGDIR [path [[+ | -] attribute...]]\r\n"
	"  N  normal   H  hidden   SY  system   P  purge\r\n"
	"  DI  delete inhibit      RI  rename inhibit\r\n";

static struct flags flags;

static void flag(struct place *place, struct entry *entry)
{
	unsigned code = change_flags(place, entry, &flags);

	if (code)
		cannot("flag", place, explain_file(code));
	else
		print("%-40s  %s\n", full_name(place), directory_flags_text(entry));
}

int main(void)
{
	struct selection selection;
	char path[LINE_SIZE], word[LINE_SIZE];

	read_arguments(usage);
	take_whole_path(path, sizeof path);
	while (take_flag_word(word, sizeof word))
		take_flags(word, &flags, 1);
	if (!*path && names_any(&flags))
		mistyped("Name the directory first, as in FLAGDIR DATA H.");
	select_on_server(path, &selection);
	each_selected(&selection, FIND_DIRECTORIES, 0, flag);
	return errorlevel;
}
