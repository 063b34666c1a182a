/* ALLOW shows and sets inherited rights masks. */

#include "rights/rights.h"

static char *usage =
	"ALLOW [path [[TO INHERIT] rights]]\r\n"
	RIGHTS_USAGE;

static struct rights_list list;
static int changing;

static void allow(struct place *place, struct entry *entry)
{
	unsigned code = changing ? set_mask(place, list.rights) : 0;

	if (code)
		cannot("change the mask of", place, explain_rights(code));
	else
		print("%s  %s\n", rights_text(changing ? list.rights | SUPERVISORY : entry->mask), full_name(place));
}

int main(void)
{
	struct selection selection;
	static char path[LINE_SIZE];
	int announced;

	read_arguments(usage);
	announced = take_keyword(&arguments, "TO INHERIT");
	if (!announced) {
		take_whole_path(path, sizeof path);
		announced = take_keyword(&arguments, "TO INHERIT");
	}
	changing = take_rights(&list, ALL_BUT_SUPERVISORY);
	if (announced && !changing)
		mistyped("Name the rights after TO INHERIT.");
	end_of_arguments();
	select_on_server(path, &selection);
	each_selected(&selection, FIND_BOTH, 0, allow);
	if (!*path && !changing)
		each_match(&selection.directory, "*.*", FIND_BOTH, allow);
	return errorlevel;
}
