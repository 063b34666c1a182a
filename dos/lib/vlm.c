/* The VLM requester, through its own entry point and DOS's redirector calls. */

#include "netware.h"

/* Its modules */
#define CONN 0x10
#define TRAN 0x20
#define NWP 0x30
#define REDIR 0x40
#define PRINT 0x42
#define GENERAL 0x43

/* Fields of a connection */
#define PERMANENT 0x0200
#define AUTHENTICATED 0x0300
#define NUMBER 0x0D00

#define SERVER_CODE 0x8900
#define NETWARE 0x574E /* marks a redirection as the requester's */

struct fragment {
	unsigned offset, segment, size;
};

static unsigned entry_offset, entry_segment;

int vlm_is_loaded(void)
{
	set_regs(0x7A20, 0, 0, 0);
	call_multiplex();
	entry_offset = regs.bx;
	entry_segment = regs.es;
	return regs.ax == 0;
}

static unsigned enter(unsigned module, unsigned function)
{
	call_vlm(entry_offset, entry_segment, module, function);
	return (regs.ax & 0xFF00) == SERVER_CODE ? regs.ax & 0xFF : regs.ax;
}

/* A call reads its buffer at SI or at DI, so both point to it. */
static unsigned call(unsigned module, unsigned function, unsigned bx, unsigned cx, unsigned dx, void *buffer)
{
	set_regs(0, bx, cx, dx);
	regs.si = regs.di = (unsigned)buffer;
	return enter(module, function);
}

static unsigned request(int function, byte *fields, unsigned length)
{
	struct fragment out, in;

	out.offset = (unsigned)fields;
	out.size = length;
	in.offset = (unsigned)reply;
	in.size = REPLY_SIZE;
	out.segment = in.segment = own_segment;
	set_regs(function, length > 0, server, 1);
	regs.si = (unsigned)&out;
	regs.di = (unsigned)&in;
	return enter(TRAN, 6);
}

static unsigned next_server(unsigned after)
{
	return call(CONN, 10, 0, after, 0, NULL) ? 0 : regs.cx;
}

static unsigned default_server(void)
{
	return call(GENERAL, 6, 1, 0, 0, NULL) ? next_server(0) : regs.cx;
}

static void server_name(unsigned which, char *name)
{
	char found[NAME_SIZE + 1];

	memset(found, 0, sizeof found);
	call(CONN, 13, 0, which, 0, found);
	copy(name, NAME_SIZE, found);
}

static unsigned station(void)
{
	call(CONN, 7, NUMBER, server, 0, NULL);
	return regs.dx;
}

static unsigned attach(char *name)
{
	unsigned proposed, actual, code;

	if (read_property(FILE_SERVER, name, "NET_ADDRESS", 1))
		return NO_SERVER;
	if (call(CONN, 4, 0, 0, 0, NULL))
		return NO_SLOT;
	proposed = regs.cx;
	code = call(NWP, 4, 0, proposed, 0, name);
	actual = regs.cx;
	if (code || actual != proposed)
		call(CONN, 6, 0, proposed, 0, NULL);
	if (code)
		return code;
	server = actual;
	call(CONN, 8, PERMANENT, server, 1, NULL); /* or it would end with this program */
	return 0;
}

static void detach(void)
{
	call(NWP, 5, 0, server, 0, NULL);
}

static void logged_in(void)
{
	call(CONN, 8, AUTHENTICATED, server, 1, NULL);
	call(GENERAL, 4, 2, server, 0, NULL); /* the primary server */
}

static unsigned end_login(void)
{
	return call(NWP, 9, 0, server, 0, NULL);
}

static int first_drive(void)
{
	call(GENERAL, 9, 0, 0, 0, NULL);
	return (regs.bx & 0xFF) - 'A';
}

static char *drive_name(int drive)
{
	static char name[3];

	format(name, sizeof name, "%c:", 'A' + drive);
	return name;
}

static int find_drive(int drive, struct place *place)
{
	char root[512], directory[68];

	set_regs(0, 0, 0, 0);
	regs.si = (unsigned)drive_name(drive);
	regs.di = (unsigned)root;
	if (enter(REDIR, 8) || !names_volume(root) || find_place(root, place))
		return 0;
	place->root = strlen(place->path);
	set_regs(0x4700, 0, 0, drive + 1);
	regs.si = (unsigned)directory;
	if (!call_dos() && *directory) {
		if (place->root > volume_length(place->path))
			append(place->path, LINE_SIZE, "\\");
		append(place->path, LINE_SIZE, directory);
	}
	return 1;
}

static unsigned redirect(unsigned ax, int drive, char *root)
{
	set_regs(ax, 4, NETWARE, 0);
	regs.si = (unsigned)drive_name(drive);
	regs.di = (unsigned)root;
	return call_dos() ? DOS_ERROR + (regs.ax & 0xFF) : 0;
}

static unsigned unmap(int drive)
{
	return redirect(0x5F04, drive, NULL);
}

/* DOS redirects a drive to its root, as \\SERVER\SYS\DIR. The rest is its current directory. */
static unsigned map(int drive, struct place *place)
{
	char text[NAME_SIZE + LINE_SIZE + 4], name[NAME_SIZE];
	unsigned code, end;

	server_name(place->server, name);
	memset(text, 0, sizeof text); /* an empty password follows the name */
	format(text, strlen(name) + place->root + 4, "\\\\%s\\%s", name, place->path);
	end = strlen(text) - 1;
	*strchr(text, ':') = text[end] == ':' ? 0 : '\\';
	if ((code = redirect(0x5F03, drive, text)) != 0 || !place->path[place->root])
		return code;
	format(text, sizeof text, "%s\\%s", drive_name(drive), place->path + place->root);
	if (!dos(0x3B00, 0, 0, (unsigned)text))
		return 0;
	unmap(drive);
	return NO_DIRECTORY;
}

static int ports(void)
{
	return call(PRINT, 7, 1, 0, 0, NULL) ? 0 : regs.bx & 0xFF;
}

static unsigned find_capture(int port, struct capture *capture)
{
	struct {
		byte queue[4];
		unsigned server;
	} more;

	call(PRINT, 4, 1, CAPTURE_SIZE, port, capture);
	if (!capture->active || call(PRINT, 4, 3, sizeof more, port, &more))
		return 0;
	return more.server;
}

static unsigned start_capture(struct capture *capture, char *user, char *queue, byte *queue_id)
{
	unsigned code;

	set_regs(strlen(queue), 0, server, capture->port);
	regs.si = (unsigned)queue;
	regs.di = (unsigned)queue_id;
	if ((code = enter(PRINT, 8)) != 0)
		return code;
	call(PRINT, 12, 0, 0, 0, user);
	return call(PRINT, 4, 0, CAPTURE_SETTINGS, capture->port, capture);
}

/* Cancelling drops whatever has not been sent on as a job. */
static unsigned end_capture(int port, int discard)
{
	unsigned code = discard ? 0 : call(PRINT, 9, 0, 0, port, NULL);

	if (code || call(PRINT, 8, 1, 0, port, NULL)) /* a capture to a file has ended by now */
		return code;
	return call(PRINT, 8, 2, 0, port, NULL);
}

struct shell vlm_shell = {
	"VLM", request, default_server, next_server, server_name, station,
	attach, detach, logged_in, end_login,
	first_drive, find_drive, map, unmap,
	ports, find_capture, start_capture, end_capture
};
