/* REMOVE takes a user or a group off a list of trustees. */

#include "rights/rights.h"

static char *usage =
	"REMOVE [USER | GROUP] name [[FROM] path] [/SUB] [/FILES]\r\n"
	ASSIGNMENT_USAGE;

static unsigned remove(void)
{
	return NOT_A_TRUSTEE;
}

int main(void)
{
	static char path[LINE_SIZE];

	read_arguments(usage);
	take_trustee_name();
	if (take_keyword(&arguments, "FROM") && (!*arguments || strchr("/-,", *arguments)) && !names_volume(arguments))
		mistyped("A path must follow FROM."); /* in a batch file, FROM %1 may have lost it */
	if (*arguments != '-')
		take_whole_path(path, sizeof path);
	change_assignments(path, remove);
	return errorlevel;
}
