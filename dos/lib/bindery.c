/* Reading the current server's bindery. */

#include "netware.h"

void put_object(unsigned type, char *name)
{
	put_word(type);
	put_text(name);
}

/* Several replies start with an ID, a type and a name. */
static void take_object(struct object *object)
{
	memcpy(object->id, reply, 4);
	copy(object->name, NAME_SIZE, (char *)reply + 6);
}

unsigned object_id(unsigned type, char *name, byte *id)
{
	unsigned code;

	begin_sub(23, 53);
	put_object(type, name);
	code = send();
	memcpy(id, reply, 4);
	return code;
}

/* Gives the ID in hexadecimal if the object is gone or hidden. */
void object_name(byte *id, char *name)
{
	begin_sub(23, 54);
	put_bytes(id, 4);
	if (send())
		to_hex(name, id, 4);
	else
		copy(name, NAME_SIZE, (char *)reply + 6);
}

void first_object(struct object *object)
{
	memset(object->id, 0xFF, 4);
}

int next_object(unsigned type, char *pattern, struct object *object)
{
	unsigned code;

	begin_sub(23, 55);
	put_bytes(object->id, 4);
	put_object(type, pattern);
	code = send();
	if (code && code != NO_OBJECT)
		fail("Cannot read the list: %s.", explain(code));
	take_object(object);
	return !code && !interrupted;
}

unsigned read_property(unsigned type, char *name, char *property, int segment)
{
	begin_sub(23, 61);
	put_object(type, name);
	put_byte(segment);
	put_text(property);
	return send();
}

int who_am_i(struct object *user)
{
	unsigned station = shell->station();

	begin_sub(23, 28);
	put_bytes(&station, 2); /* little-endian */
	put_word(0);
	if (send())
		return 0;
	take_object(user);
	return word_at(user->id) || word_at(user->id + 2);
}

void need_login(struct object *user)
{
	if (!who_am_i(user))
		fail("You are not logged in to server %s. Run LOGIN first.", current_server_name());
}
