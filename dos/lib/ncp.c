/* Building and sending one request. Words are big-endian. */

#include "netware.h"

struct shell *shell;
unsigned server;
byte reply[REPLY_SIZE];

static byte fields[BLOCK_SIZE + 16]; /* a write is the longest */
static unsigned length;
static int called, has_subfunction;

void begin(int function)
{
	called = function;
	length = has_subfunction = 0;
}

void begin_sub(int function, int subfunction)
{
	begin(function);
	has_subfunction = 1;
	put_word(0);
	put_byte(subfunction);
}

void put_byte(int value)
{
	fields[length++] = value;
}

void put_word(unsigned value)
{
	set_word(fields + length, value);
	length += 2;
}

void put_bytes(void *bytes, unsigned count)
{
	memcpy(fields + length, bytes, count);
	length += count;
}

void put_text(char *text)
{
	put_byte(strlen(text));
	put_bytes(text, strlen(text));
}

unsigned send(void)
{
	if (has_subfunction)
		set_word(fields, length - 2);
	return shell->request(called, fields, length);
}

unsigned word_at(byte *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

void set_word(byte *bytes, unsigned value)
{
	bytes[0] = value >> 8;
	bytes[1] = value;
}

/* Adds to a file offset of four bytes. */
void advance(byte *offset, unsigned count)
{
	unsigned low = word_at(offset + 2) + count;

	set_word(offset + 2, low);
	if (low < count)
		set_word(offset, word_at(offset) + 1);
}
