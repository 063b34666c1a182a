/* Requests to servers, and what all of NetWare's calls share.
 *
 * A "code" is 0 for success, a server's completion code, or from 100h up one of
 * the workstation's own. Object IDs stay four bytes, in the order of the wire.
 */

#ifndef NCP_H
#define NCP_H

#include "base/base.h"

#define NAME_SIZE 48
#define PASSWORD_SIZE 128
#define ADDRESS_SIZE 12 /* network, node and socket */
#define BLOCK_SIZE 512  /* file data that fits a packet on any network */
#define DRIVES 26

/* A call is a function, or one with a length and a subfunction before its fields.
 * Each folder's header names the calls of its job. */
#define SUBFUNCTION(function, subfunction) ((function) << 8 | (subfunction))

/* Calls */
#define NCP_GET_SERVER_TIME 20
#define NCP_NEGOTIATE_BUFFER 33
#define NCP_GET_STATION_ADDRESS SUBFUNCTION(23, 26)

/* Types of object */
#define USER 1
#define GROUP 2
#define PRINT_QUEUE 3
#define FILE_SERVER 4

/* Codes */
#define NO_VOLUME 0x98
#define NO_DIRECTORY 0x9C
#define NO_JOB 0xD5
#define GRACE_LOGIN 0xDF
#define NO_OBJECT 0xFC
#define REFUSED 0xFF /* also a wrong password, or no such file */
#define CONNECTION_ENDED 0x8801
#define NO_ANSWER 0x8805
#define NO_SLOT 0x8808
#define NO_SERVER 0x8847
#define TOO_LONG 0x200 /* the request did not fit, and was not sent */
#define DOS_ERROR 0x100 /* plus DOS's own number */

/* A directory or file on a server. */
struct place {
	unsigned server;      /* 0 if it is on a local drive */
	char path[LINE_SIZE]; /* SYS:PUBLIC\UTIL */
	unsigned root;        /* how much of the path a drive takes as its root */
};

/* A shell carries requests to servers. So does a connection of the program's own.
 * A server is known by the shell's number for its connection, which is never 0. */
struct shell {
	char *name;
	unsigned (*request)(int function, byte *fields, unsigned length); /* fills reply */
	unsigned (*default_server)(void);
	unsigned (*next_server)(unsigned after);
	void (*server_name)(unsigned server, char *name, unsigned size);
	unsigned (*station)(void);
};

/* direct.c: IPX, without a shell. An empty name means the nearest server. */

#define IPX_OPEN_SOCKET 0
#define IPX_CLOSE_SOCKET 1
#define IPX_FIND_ROUTE 2
#define IPX_SEND 3
#define IPX_LISTEN 4
#define IPX_IDLE 10

extern struct shell own_connection;

void connect_directly(char *name);
void locate_server(char *name, unsigned size, byte address[ADDRESS_SIZE]); /* fills both, and leaves IPX open */
unsigned ipx(int function, unsigned dx, void *si, void *di); /* once a server is located */
void close_ipx(void);
void find_ipx(unsigned far_entry[2]);

/* ncp.c: begin a request, put its fields, send it, and read reply. */

#define REQUEST_SIZE (BLOCK_SIZE + 16) /* a write is the longest */
#define REPLY_SIZE (BLOCK_SIZE + 4)

extern struct shell *shell;
extern unsigned server; /* the current one, which gets the requests */
extern byte reply[REPLY_SIZE];

void begin(unsigned call);
void put_byte(int value);
void put_word(unsigned value);
void put_bytes(void *bytes, unsigned count);
void put_text(char *text);
unsigned send(void);
unsigned word_at(byte *bytes);
void set_word(byte *bytes, unsigned value);
void advance(byte *offset, unsigned count);

/* explain.c: a code in words, as the end of a sentence. */

struct meaning {
	unsigned code;
	char *words;
};

char *explain(unsigned code);
char *find_meaning(struct meaning *table, unsigned code); /* the table ends in NULL words */

/* servers.c */

unsigned find_server(char *name);
char *use_server(char *name);
char *current_server_name(void);
void split_name(char *text, char *server_name, unsigned server_size, char *name, unsigned size);

/* path.c */

int is_slash(int c);
int names_volume(char *text);
unsigned volume_length(char *path);
char *find_on_volume(char *text, struct place *place); /* for a text that names a volume */
char *follow_path(struct place *place, char *rest);

/* argument.c */

int take_path(char *path, unsigned size); /* from the arguments; false at an option or the end */
int take_whole_path(char *path, unsigned size); /* the same, for what a program acts on */

#endif
