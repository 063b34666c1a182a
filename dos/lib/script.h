/* Login scripts. */

#include "netware.h"

/* script.c */

void run_login_scripts(char *instead); /* that file alone, unless it is empty */

char *run_script_command(char *text); /* commands.c */

extern int script_ended, script_may_break, script_wants_default;

/* lines.c: text files, however they were saved. */

struct lines {
	struct file file;
	unsigned number; /* of the last line read */
	int after_return, ended;
	int too_long; /* the last line was cut */
};

char *open_lines(struct lines *lines, char *path, int *missing);
int read_character(struct lines *lines, char *c);
int read_line(struct lines *lines, char *line);
void rewind_lines(struct lines *lines);

/* variables.c. Every value has LINE_SIZE bytes. */

extern struct object script_user;
extern unsigned script_errorlevel;
extern char script_machine[16];

void set_parameters(char *words);
void shift_parameters(int by);
char *expand(char *text, char *value);
char *take_value(char **text, char *value, int escapes);

/* condition.c */

char *take_condition(char **text, int *holds);
