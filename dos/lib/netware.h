/* What the programs need of NetWare.
 *
 * A "code" is 0 for success, a server's completion code, or from 100h up one of
 * the workstation's own. Object IDs stay four bytes, in the order of the wire.
 */

#include "base.h"

#define NAME_SIZE 48
#define PASSWORD_SIZE 128
#define ADDRESS_SIZE 12 /* network, node and socket */
#define BLOCK_SIZE 512  /* file data that fits a packet on any network */
#define DRIVES 26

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
#define DOS_ERROR 0x100 /* plus DOS's own number */

/* A directory or file on a server. */
struct place {
	unsigned server;      /* 0 if it is on a local drive */
	char path[LINE_SIZE]; /* SYS:PUBLIC\UTIL */
	unsigned root;        /* how much of the path a drive takes as its root */
};

/* The shell's settings for a printer port. Both shells lay them out alike. */
struct capture {
	byte status, flags, tab_size, printer, copies, form, reserved;
	char banner[14];
	byte port;
	unsigned timeout; /* seconds, little-endian unlike the rest */
	byte joins_jobs; /* until ENDCAP or the timeout, even if the port is closed */
	byte lines[2], columns[2];
	char form_name[13];
	/* The rest is the shell's to set. */
	byte active, to_file, timing_out, strings[8], connection, printing, queued, valid, queue[4], job[2];
};

#define CAPTURE_SETTINGS 42
#define CAPTURE_SIZE 63

/* A shell carries requests to servers, and holds the drives and printer ports.
 * A server is known by the shell's number for its connection, which is never 0. */
struct shell {
	char *name;
	unsigned (*request)(int function, byte *fields, unsigned length); /* fills reply */
	unsigned (*default_server)(void);
	unsigned (*next_server)(unsigned after);
	void (*server_name)(unsigned server, char *name);
	unsigned (*station)(void);

	/* These act on the current server. A connection of our own has none of them. */
	unsigned (*attach)(char *name); /* makes it the current one */
	void (*detach)(void);
	void (*logged_in)(void);
	unsigned (*log_out)(void);

	int (*first_drive)(void);
	int (*find_drive)(int drive, struct place *place); /* false unless it is a NetWare drive */
	unsigned (*map)(int drive, struct place *place);   /* the drive is not mapped */
	unsigned (*unmap)(int drive);

	int (*ports)(void);
	unsigned (*find_capture)(int port, struct capture *capture); /* its server, or 0 */
	unsigned (*capture)(struct capture *capture, char *user, char *queue, byte *queue_id);
	unsigned (*end_capture)(int port, int discard);
};

extern struct shell netx_shell, vlm_shell, own_connection;

int netx_is_loaded(void);
int vlm_is_loaded(void);

/* direct.c: IPX, without a shell. An empty name means the nearest server. */

#define OPEN_SOCKET 0
#define CLOSE_SOCKET 1
#define FIND_ROUTE 2
#define SEND 3
#define LISTEN 4
#define IDLE 10

void connect_directly(char *name);
void locate_server(char *name, byte *address); /* fills both, and leaves IPX open */
unsigned ipx(int function, unsigned dx, void *si, void *di); /* once a server is located */
void close_ipx(void);
void find_ipx(unsigned *far_entry);

/* ncp.c: begin a request, put its fields, send it, and read reply. */

#define REPLY_SIZE (BLOCK_SIZE + 4)

extern struct shell *shell;
extern unsigned server; /* the current one, which gets the requests */
extern byte reply[REPLY_SIZE];

void begin(int function);
void begin_sub(int function, int subfunction);
void put_byte(int value);
void put_word(unsigned value);
void put_bytes(void *bytes, unsigned count);
void put_text(char *text);
unsigned send(void);
unsigned word_at(byte *bytes);
void set_word(byte *bytes, unsigned value);
void advance(byte *offset, unsigned count);

/* explain.c: a code in words, as the end of a sentence. */

char *explain(unsigned code);
char *explain_login(unsigned code);

/* servers.c */

int find_shell(void);
void need_shell(void);
unsigned find_server(char *name);
char *use_server(char *name);
char *current_server_name(void);
void split_name(char *text, char *server_name, char *name);

/* bindery.c */

struct object {
	byte id[4];
	char name[NAME_SIZE];
};

void put_object(unsigned type, char *name);
unsigned object_id(unsigned type, char *name, byte *id);
void object_name(byte *id, char *name);
void first_object(struct object *object);
int next_object(unsigned type, char *pattern, struct object *object);
unsigned read_property(unsigned type, char *name, char *property, int segment); /* into reply */
int who_am_i(struct object *user); /* false if not logged in */
void need_login(struct object *user);

#define LOGIN_TIME (reply + 54) /* after who_am_i */
#define full_year(year) ((year) + ((year) < 80 ? 2000 : 1900))

/* password.c */

#define HASH_SIZE 16
#define KEY_SIZE 8
#define CHANGE_SIZE (1 + HASH_SIZE)

void hash_password(byte *id, char *password, unsigned length, byte *hash);
void answer_key(byte *key, byte *hash, byte *response);
void seal_change(byte *old_hash, byte *new_hash, unsigned new_length, byte *change);

/* account.c */

int has_no_password(char *user);
unsigned change_password(char *user, char *old, char *new);
void log_in(char *user, char *password); /* asks for the password if it is NULL and there is one */
int log_in_as_guest(void);

/* session.c: the options Server, User and Password, for programs that need no shell. */

#define SESSION_USAGE \
	"  S=server  U=user  P=password   With U, or with no shell, it connects by itself.\r\n"

int session_option(void);
void open_session(int must_log_in);

/* logout.c */

int log_out(unsigned only, int aloud); /* from all servers if only is 0; false after a warning */
char *map_login_drive(void);

/* place.c */

int names_volume(char *text);
char *find_place(char *text, struct place *place);
unsigned volume_length(char *path);

/* file.c: reading a file by its DOS path, or by one that names a volume. */

struct file {
	unsigned server; /* 0 for DOS */
	unsigned dos_handle;
	byte handle[6], offset[4];
	byte block[BLOCK_SIZE];
	unsigned next, end;
	unsigned code; /* why reading stopped early */
};

unsigned open_file(struct file *file, char *path);
unsigned read_block(struct file *file);
int read_byte(struct file *file); /* -1 at the end */
void rewind_file(struct file *file);
void close_file(struct file *file);
int is_missing(unsigned code);

/* search.c: search drives are the entries of PATH, counted from 1. */

#define MAX_SEARCH 16

int search_entry(int n, char *entry);
int search_count(void);
int entry_drive(char *entry); /* for one like Z:. and otherwise -1 */
int search_number(int drive); /* 0 if it is not a search drive */
char *edit_search(int n, int remove, char *insert);
void update_search_vector(void); /* after anything that may have changed PATH */

/* map.c */

#define MAP_QUIETLY 1
#define MAP_ASKING 2

char *map_command(char *text, int manner);
char *replace_drive(char *text); /* a leading *1: or S1: by its letter */
char *map_drive(int drive, struct place *place);

/* printing.c: what CAPTURE and NPRINT share. */

#define KEEP_IF_CUT_OFF 0x04
#define NO_FORM_FEED 0x08
#define NOTIFY 0x10
#define EXPAND_TABS 0x40
#define BANNER 0x80

#define BANNER_SIZE 13
#define PAGE_LINES 66
#define PAGE_COLUMNS 132

#define PRINT_USAGE \
	"  Q=queue  C=copies  F=form number  NOTI (notify)  NNOTI\r\n" \
	"  B=banner text  NAM=banner name  NB (no banner)\r\n" \
	"  T=tab size  NT (leave tabs alone)  FF (form feed at the end)  NFF\r\n"

struct printing {
	struct object queue;
	unsigned flags, tab_size, copies, form;
	char banner[BANNER_SIZE], user[BANNER_SIZE];
};

extern struct printing printing;

int print_option(void);
void complete_printing(void);
void find_queue(struct object *queue);

/* A job, as 23/121 to 23/123 carry it. */
struct job {
	byte links[10], station[8], owner[4], target_server[4], target_time[6], entry_time[6];
	byte number[4], type[2], position[2], control[2];
	byte file_name[14], handle[4], server_station[8], server_id[4];
	char description[50];
	byte version, tab_size, copies[2], print_flags[2], lines[2], columns[2], form_name[16], reserved[6];
	char banner_user[13], banner_text[13], header_name[14], directory[80];
};

#define JOB_RESTARTS 0x10
#define JOB_OPEN 0x20
#define USER_HOLD 0x40
#define OPERATOR_HOLD 0x80
