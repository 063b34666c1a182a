/* Reaching a server through the shell if it is there, and otherwise directly. */

#include "bindery/bindery.h"
#include "session/session.h"
#include "shell/shell.h"

static char server_name[NAME_SIZE], user[NAME_SIZE], password[PASSWORD_SIZE];
static int has_password;

int session_option(void)
{
	if (option_is("Server")) {
		option_name(server_name, sizeof server_name);
	} else if (option_is("User")) {
		option_name(user, sizeof user);
	} else if (option_is("Password")) {
		option_password(password, sizeof password);
		has_password = 1;
	} else {
		return 0;
	}
	return 1;
}

/* With no user, NPRINT's P=0 names a printer. If so, it is forgotten here. */
int password_is_a_number(void)
{
	if (!has_password || *user || !is_digit(*password))
		return 0;
	has_password = 0;
	return 1;
}

/* Another user gets a connection of its own, which leaves the shell's login alone. */
void open_session(int must_log_in)
{
	struct object me;

	if (has_password && !*user)
		mistyped("P is the password, and needs a user: add U=name.");
	if (find_shell() && server) {
		if (!*user && !use_server(server_name)) {
			if (must_log_in)
				need_login(&me);
			return;
		}
		if (!*server_name)
			copy(server_name, sizeof server_name, current_server_name());
	}
	to_upper(server_name);
	to_upper(user);
	connect_directly(server_name);
	if (*user)
		log_in(user, has_password ? password : (char *)NULL);
	else if (must_log_in && !log_in_as_guest())
		fail("Server %s needs to know who you are: add /U=name /P=password.", current_server_name());
}
