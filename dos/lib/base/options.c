/* The command line, as Novell's utilities take it: Q=LASER, /Q=LASER/NB, L1. */

#include "base/base.h"

#define COMMAND_TAIL 0x80
#define TAIL_SIZE 128

char *arguments;

static char option[TAIL_SIZE];

/* Shows the usage and quits if the line asks for it. */
void read_arguments(char *usage)
{
	static char tail[TAIL_SIZE];
	char word[TAIL_SIZE], *rest;

	memcpy(tail, (char *)COMMAND_TAIL + 1, peek(own_segment, COMMAND_TAIL) & (TAIL_SIZE - 1));
	trim_end(tail);
	arguments = skip_blanks(tail);
	for (rest = arguments; *rest;) {
		take_word(&rest, word, sizeof word, "");
		if (same(word, "/?") || same(word, "?")) {
			write_bytes(usage, strlen(usage));
			quit(DONE);
		}
	}
}

/* In a batch file, "%1" may have lost its word, and the default is then more than was meant. */
void refuse_empty_quotes(void)
{
	if (starts_with(skip_blanks(arguments), "\"\""))
		mistyped("There is nothing between the quotes.");
}

static int take_letters(int length)
{
	while (is_letter(*arguments) && length < sizeof option - 1)
		option[length++] = *arguments++;
	option[length] = 0;
	return length;
}

/* Takes the next option's name, and leaves its value. */
int next_option(void)
{
	int length;

	while (strchr(" \t/,", *arguments))
		arguments++;
	if (!*arguments)
		return 0;
	length = take_letters(0);
	if (same(option, "NO")) { /* NO BANNER is NoBanner */
		arguments = skip_blanks(arguments);
		take_letters(length);
	}
	if (length == 0) {
		take_word(&arguments, option, sizeof option, "");
		unknown_option();
	}
	return 1;
}

/* The capitals of a name such as NoBanner are its short form. Any start of the
 * name that has all of them will do too. */
int option_is(char *name)
{
	char capitals[16];
	unsigned i, count = 0, least = 0;

	for (i = 0; name[i]; i++) {
		if (name[i] == upper(name[i]) && count < sizeof capitals - 1) {
			capitals[count++] = name[i];
			least = i + 1;
		}
	}
	capitals[count] = 0;
	return same(option, capitals) || (strlen(option) >= least && starts_with(name, option));
}

void skip_sign(void)
{
	if (!take_keyword(&arguments, "="))
		take_keyword(&arguments, ":");
	arguments = skip_blanks(arguments);
}

int may_be_next_option(void)
{
	return is_blank(arguments[-1]) && is_letter(arguments[*arguments == '-']);
}

/* In a batch file, F=%FORM% NB is F= NB if the variable is not set. F = INVOICE and F INVOICE show no such gap. */
void start_value(void)
{
	int has_sign = *arguments == '=' || *arguments == ':';

	skip_sign();
	if (has_sign && may_be_next_option())
		mistyped("The option %s needs a value, with no blank before it.", option);
}

static void take_value(char *value, unsigned size, char *stops)
{
	unsigned length = *arguments == '/' ? 0 : take_word(&arguments, value, size, stops);

	if (length == 0)
		mistyped("The option %s needs a value.", option);
	if (length >= size)
		mistyped("The value of %s is longer than %u characters.", option, size - 1);
}

void option_text(char *value, unsigned size, char *stops)
{
	start_value();
	take_value(value, size, stops);
}

/* Q= LASER is safe, since an option that is taken for a name fails the caller's check. */
void option_name(char *value, unsigned size)
{
	skip_sign();
	take_value(value, size, "/,");
}

/* A password may have slashes, and may be empty. */
void option_password(char *value, unsigned size)
{
	if (*arguments != '=')
		mistyped("Give the password as %s=password.", option);
	*value = 0;
	if (!is_blank(*++arguments) && take_word(&arguments, value, size, "") >= size)
		mistyped("The password is longer than %u characters.", size - 1);
}

unsigned option_number(unsigned least, unsigned most)
{
	char word[TAIL_SIZE], *rest = word;
	unsigned number;

	option_name(word, sizeof word);
	if (!take_number(&rest, &number) || *rest || number < least || number > most)
		mistyped("The option %s takes a number from %u to %u.", option, least, most);
	return number;
}

void unknown_option(void)
{
	mistyped("There is no option %s.", option);
}
