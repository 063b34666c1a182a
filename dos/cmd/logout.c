/* LOGOUT logs out from one server, or from all. */

#include "session/session.h"
#include "shell/shell.h"

static char *usage = "LOGOUT [server]\r\n";

int main(void)
{
	char name[LINE_SIZE];
	unsigned home, only = 0;

	read_arguments(usage);
	refuse_empty_quotes();
	take_word(&arguments, name, sizeof name, "/");
	if (next_option())
		unknown_option();
	need_shell();
	if (*name) {
		home = server;
		check(use_server(name));
		only = server;
		server = home;
	}
	return log_out(only, 1) ? DONE : FAILED;
}
