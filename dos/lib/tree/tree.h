/* Directories and what is in them, on a server or on a local drive.
 *
 * A place on a local drive is written like one on a volume, as C:DOS\EDIT.COM.
 * Numbers of more than a word are little-endian, as NetWare 3's calls have them.
 */

#ifndef TREE_H
#define TREE_H

#include "files/files.h"

/* Calls */
#define NCP_GET_VOLUME_NUMBER SUBFUNCTION(22, 5)
#define NCP_GET_VOLUME_NAME SUBFUNCTION(22, 6)
#define NCP_CREATE_DIRECTORY SUBFUNCTION(22, 10)
#define NCP_RENAME_DIRECTORY SUBFUNCTION(22, 15)
#define NCP_GET_VOLUME_SPACE SUBFUNCTION(22, 44)
#define NCP_GET_DIRECTORY_SPACE SUBFUNCTION(22, 45)

/* Function 87 has no length before its subfunction: use begin_87. */
#define NCP87_START_SEARCH 2
#define NCP87_SEARCH 3
#define NCP87_SCAN_TRUSTEES 5
#define NCP87_DESCRIBE 6
#define NCP87_MODIFY 7
#define NCP87_ALLOCATE_HANDLE 12
#define NCP87_SCAN_ERASED 16
#define NCP87_RECOVER 17
#define NCP87_PURGE 18

/* Codes */
#define NO_CREATE_RIGHT 0x84
#define NO_PRIVILEGE 0x8C
#define NAME_EXISTS 0x92

/* Name spaces */
#define DOS_NAMES 0
#define LONG_NAMES 4

#define SHORT_NAME_SIZE 13 /* 8.3 */

/* Search attributes */
#define FIND_FILES HIDDEN_AND_SYSTEM
#define FIND_DIRECTORIES (HIDDEN_AND_SYSTEM | IS_DIRECTORY)
#define FIND_BOTH (HIDDEN_AND_SYSTEM | 0x8000)

/* What to ask of an entry. A server must store a number once it has given one. */
#define ALL_BUT_NUMBER 0x0BFF
#define ALL_FIELDS 0x0FFF

/* The first word of the attributes */
#define READ_ONLY 0x01
#define EXECUTE_ONLY 0x08
#define IS_DIRECTORY 0x10
#define ARCHIVE_NEEDED 0x20
#define DOS_ATTRIBUTES (READ_ONLY | HIDDEN_AND_SYSTEM | ARCHIVE_NEEDED)

struct stamp {
	unsigned time, date; /* as DOS packs them */
};

/* A file or directory, as function 87 describes it. */
struct entry {
	unsigned blocks[2], attributes[2], flags, size[2], all_blocks[2], streams;
	struct stamp created;
	byte owner[4];
	struct stamp updated;
	byte updater[4];
	unsigned accessed; /* a date */
	struct stamp archived;
	byte archiver[4];
	unsigned mask;
	byte number[4], dos_number[4], volume[4], extended[12], name_space[4];
	byte name_length;
	char name[17]; /* a top directory has its volume's */
};

#define ENTRY_BLOCK_KIB 4
#define ENTRY_NAME_AT 77
#define is_directory(entry) ((entry)->attributes[0] & IS_DIRECTORY)

/* places.c */

#define TRUE_NAME_SIZE 128

char *dos_path(struct place *place);  /* as the functions of files.h take it; lasts until the next call */
char *full_name(struct place *place); /* SERVER/SYS:A\B; lasts until the next call */
int true_name(struct place *place, char *name); /* DOS's own, of a place on a local drive */
char *last_name(struct place *place);
int is_top(struct place *place);
int enter(struct place *place, char *name); /* false, and no change, if the path would be too long */
void leave(struct place *place);
int lies_within(struct place *place, struct place *directory); /* or is it */
int compare_names(char *a, char *b);

/* entries.c */

void begin_87(int subfunction); /* with the name space */
void put_little(unsigned word);
void put_fields(unsigned wanted);
void put_place(struct place *place);
void take_entry(struct entry *entry, byte *from);

#define SEARCH_SIZE 21

struct search {
	int begun;
	byte state[SEARCH_SIZE];
};

/* REFUSED means that there are no more. */
unsigned next_entry(struct place *directory, char *pattern, unsigned kinds, struct search *search, struct entry *entry);
unsigned describe(struct place *place, struct entry *entry);

/* volumes.c */

#define MAX_VOLUMES 64

int find_volume(unsigned number, struct place *top); /* false if none has that number */

/* changes.c */

unsigned set_attributes(struct place *place, unsigned *attributes);
unsigned set_mask(struct place *place, unsigned rights);
unsigned make_directory(struct place *place);

/* wildcards.c */

char *base_name(char *path); /* what follows the last slash or colon */
int has_wildcard(char *name);
void check_name(char *name); /* quits if it would mean more once cut to 8.3 */
int fits_pattern(char *name, char *pattern);
void rename_by_pattern(char *name, char *pattern, char *to, unsigned size);

/* typed.c: paths on the command line. */

struct selection {
	struct place directory;
	char pattern[SHORT_NAME_SIZE]; /* or a file's name. Empty if the directory itself was named. */
};

void take_new_name(char *path, unsigned size); /* after an optional TO */
void end_of_arguments(void);
void locate(char *path, struct place *place);
void select_files(char *path, struct selection *selection);
void select_on_server(char *path, struct selection *selection); /* which becomes the current one */
char *pattern_of(struct selection *selection); /* a directory stands for all that is in it */

/* walk.c. Each reports what it cannot search, and goes on. */

void each_directory(struct place *top, int below, void (*visit)()); /* visit(directory) */
void each_match(struct place *directory, char *pattern, unsigned kinds, void (*visit)()); /* visit(place, entry) */
void each_selected(struct selection *selection, unsigned kinds, int below, void (*visit)()); /* the same */

/* outcome.c */

extern int errorlevel;

char *explain_file(unsigned code);
void cannot(char *verb, struct place *place, char *reason); /* says so, and sets errorlevel */
void none_match(struct selection *selection);
void stop_at_ctrl_c(void);

/* attributes.c */

struct flags {
	unsigned set[2], clear[2];
};

int take_flag_word(char *word, unsigned size); /* from the arguments */
void take_flags(char *word, struct flags *flags, int of_directory); /* quits at an unknown one */
int names_any(struct flags *flags);
int find_flag(char *word, struct flags *flags); /* one attribute of a file */
unsigned change_flags(struct place *place, struct entry *entry, struct flags *flags);
char *flags_text(struct entry *entry, char *gap);
char *directory_flags_text(struct entry *entry);

/* numbers.c: sizes and totals. */

#define BIG 8 /* bytes */

void big_set(byte *big, void *number, unsigned size);
void big_add(byte *big, void *number, unsigned size);
void big_subtract(byte *big, void *number, unsigned size); /* stops at 0 */
void big_count(byte *big);
void big_multiply(byte *big, unsigned factor); /* by up to 255 */
int compare_numbers(void *a, void *b, unsigned size);
int read_big(char *text, byte *big);
char *big_text(void *number, unsigned size, int commas); /* lasts until the next call */

/* listing.c */

extern int continuous; /* no pause after each screen */

void end_line(void);
char *date_text(unsigned date);
char *stamp_text(struct stamp *stamp);
char *owner_name(byte *id); /* empty if the object is gone */

/* sort.c: produce() calls offer_row for each row, and may be run again. No two rows may compare equal. */

#define MAX_ROW 128

void offer_row(void *row);
void each_in_order(unsigned row_size, void (*produce)(), int (*order)(), void (*visit)());

/* erased.c */

struct erased {
	byte number[4];
	struct stamp when;
	byte eraser[4], directory[8];
	struct entry entry;
};

void each_erased(struct place *directory, char *pattern, void (*visit)()); /* visit(directory, erased), oldest first */
void begin_on_erased(int subfunction, struct erased *erased);
void cannot_with_erased(char *verb, struct place *directory, struct erased *erased, char *reason);

/* space.c: in KiB. */

struct space {
	byte total[BIG], used[BIG], erased[BIG], purgeable[BIG], free[BIG];
};

unsigned volume_space(struct place *place, struct space *space);
unsigned directory_space(struct place *directory, struct space *space); /* total and free, within the limits */
int lacks_room(struct place *directory, byte *bytes); /* false if it is close, or not known */

#endif
