/* SEND shows a message on other stations' screens. */

#include "people/people.h"
#include "shell/shell.h"

#define MESSAGE_SIZE 56 /* the shells show 55 characters */
#define NO_ROOM 4       /* a station's result */

static char *usage =
	"SEND \"message\" [TO] [USER | GROUP | STATION] [server/]name[, ...]\r\n"
	"  A name is a user, a group, a connection's number, CONSOLE or EVERYBODY.\r\n";

enum kind { ANY, A_USER, A_GROUP, A_STATION, EVERYBODY };

static char text[LINE_SIZE], message[LINE_SIZE];

static int sign_message(void)
{
	struct object me;

	if (!who_am_i(&me)) {
		warn("You are not logged in to server %s. Run LOGIN first.\n", current_server_name());
		return 0;
	}
	format(message, sizeof message, "From %s[%u]: %s", me.name, shell->station(), text);
	if (strlen(message) >= MESSAGE_SIZE)
		mistyped("The message is %u characters too long.", strlen(message) - MESSAGE_SIZE + 1);
	return 1;
}

static int send_to_console(void)
{
	unsigned code;

	begin(NCP_BROADCAST_TO_CONSOLE);
	put_text(message);
	if ((code = send()) != 0)
		warn("Message NOT sent to %s/CONSOLE: %s.\n", current_server_name(), explain(code));
	else
		print("Message sent to %s/CONSOLE.\n", current_server_name());
	return !code;
}

static int send_to_station(struct station *station)
{
	unsigned code, one = 1;

	begin(NCP_SEND_BROADCAST);
	put_bytes(&one, 2);
	put_station(station->number);
	put_text(message);
	code = send();
	if (!code && !reply[2]) {
		print("Message sent to %s/%s (station %u).\n", current_server_name(), station->name, station->number);
		return 1;
	}
	warn("Message NOT sent to %s/%s (station %u): %s.\n", current_server_name(), station->name, station->number,
		code ? explain(code) : reply[2] == NO_ROOM ? "it has not read its earlier messages" : "it refuses messages");
	return 0;
}

static int is_meant(struct station *station, int kind, char *name)
{
	unsigned number;

	if (kind == A_STATION)
		return take_number(&name, &number) && !*name && number == station->number;
	if (station->type != USER)
		return 0;
	if (kind == A_GROUP)
		return set_has(GROUP, name, "GROUP_MEMBERS", USER, station->name);
	return kind == EVERYBODY || same(name, station->name);
}

/* Returns ANY if the name is nobody's. */
static int find_kind(int kind, char *name)
{
	byte id[4];

	if (kind == ANY && same(name, "EVERYBODY"))
		return EVERYBODY;
	if ((kind == ANY || kind == A_USER) && !object_id(USER, name, id))
		return A_USER;
	if ((kind == ANY || kind == A_GROUP) && !object_id(GROUP, name, id))
		return A_GROUP;
	return (kind == ANY || kind == A_STATION) && is_digit(*name) ? A_STATION : ANY;
}

static int send_to(int kind, char *recipient)
{
	struct station station;
	char server_name[NAME_SIZE], name[NAME_SIZE], *trouble;
	int found = 0, done = 1;

	if (is_slash(*recipient) || ends_in(recipient, '/') || ends_in(recipient, '\\')) { /* in a batch file, SERVER/%1 */
		warn("A name is missing in %s. Write it as SERVER/BOB or SERVER/EVERYBODY.\n", recipient);
		return 0;
	}
	split_name(recipient, server_name, sizeof server_name, name, sizeof name);
	if ((trouble = use_server(server_name)) != NULL) {
		warn("%s\n", trouble);
		return 0;
	}
	if (!sign_message())
		return 0;
	if (kind == ANY && same(name, "CONSOLE"))
		return send_to_console();
	if ((kind = find_kind(kind, name)) == ANY) {
		warn("Server %s has no such user or group as %s.\n", current_server_name(), name);
		return 0;
	}
	for (first_station(&station); next_station(&station);) {
		if (is_meant(&station, kind, name)) {
			found = 1;
			done &= send_to_station(&station);
		}
	}
	if (!found)
		warn("Message NOT sent to %s/%s: not logged in.\n", current_server_name(), name);
	return found && done;
}

int main(void)
{
	char word[LINE_SIZE];
	unsigned home;
	int kind = ANY, count = 0, done = 1;

	read_arguments(usage);
	if (*arguments != '"' || !strchr(arguments + 1, '"') || !take_word(&arguments, text, sizeof text, ""))
		mistyped("Put the message in quotes, as in SEND \"Lunch is here\" TO BOB.");
	take_keyword(&arguments, "TO");
	need_shell();
	home = server;
	while (*arguments) {
		if (take_keyword(&arguments, ",") || take_keyword(&arguments, "AND"))
			continue;
		take_word(&arguments, word, sizeof word, ",");
		if (*arguments && same(word, "USER")) {
			kind = A_USER;
		} else if (*arguments && same(word, "GROUP")) {
			kind = A_GROUP;
		} else if (*arguments && same(word, "STATION")) {
			kind = A_STATION;
		} else if (*word) {
			server = home;
			done &= send_to(kind, word);
			count++;
		}
	}
	if (count == 0)
		mistyped("Say who is to get it, as in TO BOB or TO EVERYBODY.");
	return done ? DONE : FAILED;
}
