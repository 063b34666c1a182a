/* Finding the shell, and choosing among the servers that it is attached to. */

#include "netware.h"

/* VLM comes first, since it also answers to NETX's calls. */
int find_shell(void)
{
	shell = vlm_is_loaded() ? &vlm_shell : netx_is_loaded() ? &netx_shell : (struct shell *)NULL;
	server = shell ? shell->default_server() : 0;
	return shell != NULL;
}

void need_shell(void)
{
	if (!find_shell())
		fail("No NetWare shell is loaded. Load NETX or VLM first. NPRINT, QLIST and SLIST work without one.");
	if (!server)
		fail("%s is not attached to a server. Check the cable and the frame type, and load it again.", shell->name);
}

unsigned find_server(char *name)
{
	char other[NAME_SIZE + 1];
	unsigned found = 0;

	while ((found = shell->next_server(found)) != 0) {
		shell->server_name(found, other);
		if (same(name, other))
			break;
	}
	return found;
}

/* An empty name keeps the current server. */
char *use_server(char *name)
{
	unsigned found = *name ? find_server(name) : server;

	if (!found)
		return problem("You are not attached to server %s.", name);
	server = found;
	return NULL;
}

char *current_server_name(void)
{
	static char name[NAME_SIZE + 1];

	shell->server_name(server, name);
	return name;
}

/* Splits SERVER/NAME, where either part may be missing. */
void split_name(char *text, char *server_name, char *name)
{
	char *slash = strchr(text, '/') ? strchr(text, '/') : strchr(text, '\\');

	to_upper(text);
	if (slash)
		*slash = 0;
	if (!copy(server_name, NAME_SIZE, slash ? text : "") || !copy(name, NAME_SIZE, slash ? slash + 1 : text))
		mistyped("A name has at most %u characters.", NAME_SIZE - 1);
}
