/* SCRIPT user password file [words] runs a login script where there is no shell.
 * The server is real, and the drives are only a table. A file named - stands for
 * the user's usual scripts. */

#include "script.h"

static struct place drives[DRIVES - 5];

static int first_drive(void)
{
	return DRIVES - COUNT(drives);
}

static int find_drive(int drive, struct place *place)
{
	if (drive < first_drive())
		return 0;
	*place = drives[drive - first_drive()];
	return place->server;
}

static unsigned map(int drive, struct place *place)
{
	drives[drive - first_drive()] = *place;
	return 0;
}

static unsigned unmap(int drive)
{
	drives[drive - first_drive()].server = 0;
	return 0;
}

int main(void)
{
	static char user[LINE_SIZE], password[LINE_SIZE], file[LINE_SIZE];

	read_arguments("");
	take_word(&arguments, user, "");
	take_word(&arguments, password, "");
	take_word(&arguments, file, "");
	connect_directly("");
	log_in(user, password);
	shell->first_drive = first_drive;
	shell->find_drive = find_drive;
	shell->map = map;
	shell->unmap = unmap;
	set_parameters(arguments);
	run_login_scripts(same(file, "-") ? "" : file);
	return DONE;
}
