/* MENU and NMENU.
 *
 * The copy that the user starts shrinks to resident.inc and a struct session. That runs the program
 * again, to show the menus. When that copy has a command, it leaves it in the session and ends; the
 * resident part runs the command, and then the program once more. No file is written. */

#ifndef MENU_H
#define MENU_H

#include "base/base.h"

#define MAX_LEVELS 12
#define PATH_SIZE 128
#define DOS_PATH_SIZE 80
#define TAIL_SIZE 128 /* with its length and its CR */
#define ANSWERS 10
#define ANSWER_SIZE 65
#define NEVER 256 /* above any ERRORLEVEL */
#define HIDDEN 0xFFFF /* not every COMMAND.COM passes on the ERRORLEVEL of what it ran */
#define NOT_OPENED 0xFFFF /* the failure of a command's input or output */
#define LEFT_ALL 3 /* the ERRORLEVEL by which a menu that LOAD started ends the one before it */

struct session {
	/* resident.inc knows these. */
	char signature[8];
	unsigned showing;    /* the menus are running, and not a command */
	unsigned has_command;
	unsigned output_call; /* DOS's, to create the output or to open it */
	unsigned errorlevel, failure; /* the command's, and DOS's error if it did not start */
	unsigned ends_at, exit_code;  /* an ERRORLEVEL of the command's from which up the menu ends, and with what */
	unsigned environment, tail_at[2], first_at[2], second_at[2];
	int output_from; /* its end, or -1 to write over a Ctrl-Z */
	char input[DOS_PATH_SIZE], output[DOS_PATH_SIZE]; /* of < and >, or empty */
	char self[PATH_SIZE], program[PATH_SIZE], lost[96];

	char tail[TAIL_SIZE];
	byte first[16], second[16]; /* file control blocks */
	char file[PATH_SIZE];
	unsigned checksum; /* of its lines, or 0 before they are first read */
	int is_loaded;     /* by another menu's LOAD */
	int is_seen;       /* the user has pressed a key since the last command */
	unsigned tested;   /* what IF ERRORLEVEL sees, or HIDDEN */
	int is_program;    /* the last command was started directly, so its ERRORLEVEL is its own */
	int depth;
	struct level {
		unsigned title, item; /* lines */
	} levels[MAX_LEVELS];
	unsigned next;     /* the line of the running item to go on from, or 0 */
	char directory[68]; /* where the item was chosen, with its drive */
	char answers[ANSWERS][ANSWER_SIZE];
	unsigned answer_count;
	char added[TAIL_SIZE]; /* to the next command, by GETO and GETR */
};

/* session.c */

extern struct session session;

int resume_session(void); /* false in the copy that the user started */
void start_session(char *name, char *extension);
void hand_over(char *program, char *words);
void leave_menus(void);

/* file.c: the file's lines, counted from 1. */

#define BLANK ' '
#define TITLE 'T'
#define ITEM 'I'
#define ACTION 'A'

/* What differs between .MNU and .SRC files. */
struct dialect {
	char *extension;
	int (*classify)(char **text);
	void (*title)(unsigned line, char *text, unsigned size, unsigned place[3]); /* row, column and palette */
	void (*label)(unsigned line, unsigned index, char *text, unsigned size);
	int is_lettered; /* an item's letter chooses it, its order is kept, and only an item leaves */
	int (*begin_item)(unsigned item); /* false if the user thought better of it */
	void (*act)(char *text);
	void (*end_item)(unsigned item);
};

extern struct dialect *dialect;

unsigned read_menu_file(void); /* returns the checksum */
char *text_of(unsigned line);   /* lasts until the next call */
unsigned next_title(unsigned after); /* 0 if there is none */
unsigned next_item(unsigned after);  /* of the same menu */
unsigned next_action(unsigned after); /* of the same item */

/* screen.c */

#define ROWS 25
#define COLUMNS 80

#define ESCAPE 27
#define NO_MORE_KEYS -1
#define KEY_HOME 0x147
#define KEY_UP 0x148
#define KEY_PAGE_UP 0x149
#define KEY_END 0x14F
#define KEY_DOWN 0x150
#define KEY_PAGE_DOWN 0x151
#define KEY_ALT_F10 0x171

struct window {
	unsigned top, left, rows, columns; /* of what is inside the frame and under the title */
	unsigned palette;
};

int next_key(void);
void draw_desktop(char *heading, char *help);
void draw_window(struct window *window, char *title, unsigned place[3]); /* given its rows and columns */
void draw_row(struct window *window, unsigned row, char *text, int is_chosen);
void mark_more(struct window *window, int above, int below);
void place_cursor(unsigned row, unsigned column);
void blank_screen(void);
int screen_is_used(void);

/* dialogs.c */

int ask_in_window(char *prompt, char *answer, unsigned size, int hidden); /* starts with the answer given */
int confirm(char *question);
void wait_for_key(void);
void report(char *trouble);

/* choose.c */

unsigned choose_item(void);
void open_menu(unsigned title);

/* command.c: one line, as a batch file would run it. */

void run_command(char *text);
void expand_variables(char *text, char *to, unsigned size);
void return_to_directory(void);

/* run.c */

void run_menus(char *usage);

#endif
