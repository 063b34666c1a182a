/* Strings, and taking words from them. Only ASCII letters have a case, as in the bindery. */

#include "base/base.h"

unsigned strlen(char *text)
{
	char *end = text;

	while (*end)
		end++;
	return end - text;
}

char *next_char(char *text)
{
	return text + (is_lead_byte(*text) && text[1] ? 2 : 1);
}

char *strchr(char *text, int c)
{
	for (; *text; text = next_char(text))
		if (*text == (char)c)
			return text;
	return NULL;
}

char *last_of(char *text, char *end, int c)
{
	char *last = NULL;

	for (; text < end; text = next_char(text))
		if (*text == (char)c)
			last = text;
	return last;
}

int ends_in(char *text, int c)
{
	char *last = last_of(text, text + strlen(text), c);

	return last && !last[1];
}

void memcpy(void *to, void *from, unsigned count)
{
	far_copy(own_segment, (unsigned)to, own_segment, (unsigned)from, count);
}

void memset(void *to, int value, unsigned count)
{
	byte *next = to;

	while (count--)
		*next++ = value;
}

int same_bytes(void *a, void *b, unsigned count)
{
	byte *left = a, *right = b;

	while (count--)
		if (*left++ != *right++)
			return 0;
	return 1;
}

int is_digit(int c)
{
	return c >= '0' && c <= '9';
}

int upper(int c)
{
	return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

int is_letter(int c)
{
	return upper(c) >= 'A' && upper(c) <= 'Z';
}

void to_upper(char *text)
{
	for (; *text; text = next_char(text))
		*text = upper(*text);
}

int compare(char *a, char *b)
{
	while (*a && upper(*a) == upper(*b))
		a++, b++;
	return upper(*a) - upper(*b);
}

int same(char *a, char *b)
{
	return compare(a, b) == 0;
}

int starts_with(char *text, char *prefix)
{
	while (*prefix)
		if (upper(*text++) != upper(*prefix++))
			return 0;
	return 1;
}

int copy(char *to, unsigned size, char *from)
{
	if (size == 0)
		return 0;
	while (*from && --size)
		*to++ = *from++;
	*to = 0;
	return size != 0;
}

/* Copies the first count bytes of a text. */
int copy_part(char *to, unsigned size, char *from, unsigned count)
{
	copy(to, count < size ? count + 1 : size, from);
	return count < size;
}

int append(char *to, unsigned size, char *from)
{
	unsigned used = strlen(to);

	return used < size && copy(to + used, size - used, from);
}

int is_blank(int c)
{
	return c == ' ' || c == '\t';
}

char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

void trim_end(char *text)
{
	char *end = text + strlen(text);

	while (end > text && is_blank(end[-1]))
		*--end = 0;
}

/* Takes what is in quotes, or what comes before a blank or one of stops.
 * Returns its whole length, which is size or more if it was cut. */
int take_word(char **text, char *word, unsigned size, char *stops)
{
	char *start = skip_blanks(*text), *end;
	int quoted = *start == '"';

	start += quoted;
	end = start;
	while (*end && (quoted ? *end != '"' : !is_blank(*end) && !strchr(stops, *end)))
		end++;
	copy_part(word, size, start, end - start);
	*text = skip_blanks(quoted && *end ? end + 1 : end);
	return end - start;
}

static int is_in_name(int c)
{
	return is_letter(c) || is_digit(c) || c == '_';
}

/* Takes the keyword if the text starts with all of it. A blank in it stands for any number. */
int take_keyword(char **text, char *keyword)
{
	char *next = skip_blanks(*text);

	for (; *keyword; keyword++) {
		if (*keyword == ' ' && is_blank(*next))
			next = skip_blanks(next);
		else if (upper(*next++) != *keyword)
			return 0;
	}
	if (is_in_name(keyword[-1]) && (is_in_name(*next) || *next == ':'))
		return 0;
	*text = skip_blanks(next);
	return 1;
}

/* Takes a decimal number below 10,000. */
int take_number(char **text, unsigned *number)
{
	char *next = *text;

	if (!is_digit(*next))
		return 0;
	for (*number = 0; is_digit(*next); next++) {
		if (*number >= 1000)
			return 0;
		*number = *number * 10 + *next - '0';
	}
	*text = next;
	return 1;
}

void to_hex(char *to, unsigned size, byte *bytes, unsigned count)
{
	static char digits[] = "0123456789ABCDEF";

	for (; count > 0 && size > 2; count--, size -= 2) {
		*to++ = digits[*bytes >> 4];
		*to++ = digits[*bytes++ & 15];
	}
	*to = 0;
}

int hex_value(int digit)
{
	return is_digit(digit) ? digit - '0' : upper(digit) - 'A' + 10;
}
