/* GRANT gives rights to a user or a group. */

#include "rights/rights.h"

static char *usage =
	"GRANT [ONLY] rights [FOR path] TO [USER | GROUP] name [/SUB] [/FILES]\r\n"
	RIGHTS_USAGE
	ASSIGNMENT_USAGE;

static struct rights_list list;

static unsigned grant(unsigned old)
{
	return old == NOT_A_TRUSTEE || list.alone ? list.rights : old | list.rights;
}

int main(void)
{
	static char path[LINE_SIZE];

	read_arguments(usage);
	if (!take_rights(&list, ALL_BUT_SUPERVISORY))
		mistyped("Name the rights first, as in GRANT R F FOR SYS:APPS TO ALICE.");
	if (take_keyword(&arguments, "FOR"))
		take_whole_path(path, sizeof path);
	if (!take_keyword(&arguments, "TO"))
		mistyped("Say who gets the rights, as in GRANT R F FOR SYS:APPS TO ALICE.");
	take_trustee_name();
	change_assignments(path, grant);
	return errorlevel;
}
