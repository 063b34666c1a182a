/* What the programs need of DOS, in place of a C library.
 *
 * bcc is a K&R compiler behind a filter for prototypes: it has no const, checks
 * no arguments, and its char has no sign. Nothing here uses long.
 *
 * A function that returns a "problem" returns a sentence for the user, or NULL.
 */

#ifndef BASE_H
#define BASE_H

#include "base/interrupts.h"

typedef unsigned char byte;

#define NULL ((void *)0)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define LINE_SIZE 256 /* a line, a word or a path, with its NUL */

#define CTRL_Z 26

#define STDIN 0
#define STDOUT 1
#define STDERR 2

/* ERRORLEVEL */
#define DONE 0
#define FAILED 1
#define MISTYPED 2

/* calls.asm */

struct registers {
	unsigned ax, bx, cx, dx, si, di, es; /* DS is always ours */
};

extern struct registers regs;
extern unsigned own_segment;
extern int interrupted; /* Ctrl-C was pressed */

int call_dos(void);
int call_video(void);
int call_multiplex(void);
int call_far(unsigned offset, unsigned segment);
int call_vlm(unsigned offset, unsigned segment, unsigned module, unsigned function);
void far_copy(unsigned to_segment, unsigned to, unsigned from_segment, unsigned from, unsigned count);
void fail_disk_errors(void); /* in place of Abort, Retry, Fail */

/* system.c */

#define BIOS_DATA 0x40
#define CLOCK 0x6C /* in the BIOS's data; 18 ticks a second */

void set_regs(unsigned ax, unsigned bx, unsigned cx, unsigned dx);
int dos(unsigned ax, unsigned bx, unsigned cx, unsigned dx); /* true if DOS refused */
byte peek(unsigned segment, unsigned offset);
unsigned peek_word(unsigned segment, unsigned offset);
void poke(unsigned segment, unsigned offset, byte value);
int is_lead_byte(int c); /* of a character of two bytes, under a Japanese, Chinese or Korean DOS */
int current_drive(void); /* 0 is A: */
void select_drive(int drive);
int file_exists(char *path);
void at_quit(void (*clean_up)()); /* the last one given runs first */
void quit(int errorlevel);

/* text.c */

unsigned strlen(char *text);
char *strchr(char *text, int c); /* never finds the NUL, or a second byte */
char *next_char(char *text); /* steps over both bytes of a double-byte character */
char *last_of(char *text, char *end, int c); /* the last c before end, or NULL */
int ends_in(char *text, int c);
void memcpy(void *to, void *from, unsigned count);
void memset(void *to, int value, unsigned count);
int same_bytes(void *a, void *b, unsigned count);
int is_blank(int c);
int is_digit(int c);
int is_letter(int c);
int upper(int c);
void to_upper(char *text);
int compare(char *a, char *b); /* this and the next two ignore case */
int same(char *a, char *b);
int starts_with(char *text, char *prefix);
int copy(char *to, unsigned size, char *from); /* this and the next two are false if the text was cut */
int copy_part(char *to, unsigned size, char *from, unsigned count);
int append(char *to, unsigned size, char *from);
char *skip_blanks(char *text);
void trim_end(char *text);
int take_word(char **text, char *word, unsigned size, char *stops); /* its length, even if it was cut */
int take_keyword(char **text, char *keyword);
int take_number(char **text, unsigned *number);
void to_hex(char *to, unsigned size, byte *bytes, unsigned count);
int hex_value(int digit);

/* console.c. Formats know %s, %c, %u and %X, with widths as in printf. */

void format(char *to, unsigned size, char *pattern, ...);
void write_bytes(char *bytes, unsigned count);
void print(char *pattern, ...);
void warn(char *pattern, ...); /* seen on the screen even if output is redirected */
void fail(char *pattern, ...);
void mistyped(char *pattern, ...);
char *problem(char *pattern, ...); /* lasts until the next call */
void check(char *trouble);
void clear_screen(void);
int is_console(int handle);

/* keyboard.c */

int read_key(void); /* -1 at the end of redirected input */
void ask(char *prompt, char *answer, unsigned size, int hidden);
char *try_to_ask(char *prompt, char *answer, unsigned size, int hidden); /* returns a problem where ask fails */
int agrees(char *question);

/* options.c */

extern char *arguments; /* what is left of the command line */

void read_arguments(char *usage);
void refuse_empty_quotes(void);
int next_option(void);
int option_is(char *name);
void skip_sign(void); /* the = or : after an option's name, and any blanks */
int may_be_next_option(void); /* after skip_sign */
void start_value(void); /* skip_sign, which quits if the value seems lost */
void option_text(char *value, unsigned size, char *stops);
void option_name(char *value, unsigned size); /* of something that must exist, such as a queue */
void option_password(char *value, unsigned size);
unsigned option_number(unsigned least, unsigned most);
void unknown_option(void);

/* environment.c: the command interpreter's variables, which outlast the program. */

unsigned environment(void);
int get_variable(char *name, char *value, unsigned size); /* false if the value was cut */
char *set_variable(char *name, char *value);

#endif
