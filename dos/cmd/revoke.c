/* REVOKE takes rights from a trustee, who stays one. */

#include "rights/rights.h"

static char *usage =
	"REVOKE rights [FOR path] FROM [USER | GROUP] name [/SUB] [/FILES]\r\n"
	RIGHTS_USAGE
	ASSIGNMENT_USAGE;

static struct rights_list list;

static unsigned revoke(unsigned old)
{
	return old == NOT_A_TRUSTEE ? old : old & ~list.rights;
}

int main(void)
{
	static char path[LINE_SIZE];

	read_arguments(usage);
	if (!take_rights(&list, ALL_BUT_SUPERVISORY | SUPERVISORY) || !list.rights)
		mistyped("Name the rights first, as in REVOKE W E FOR SYS:APPS FROM ALICE.");
	if (take_keyword(&arguments, "FOR"))
		take_whole_path(path, sizeof path);
	if (!take_keyword(&arguments, "FROM"))
		mistyped("Say who loses the rights, as in REVOKE W E FOR SYS:APPS FROM ALICE.");
	take_trustee_name();
	change_assignments(path, revoke);
	return errorlevel;
}
