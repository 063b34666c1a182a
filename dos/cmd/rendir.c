/* RENDIR renames a directory, which keeps its trustees. */

#include "drives/drives.h"
#include "tree/tree.h"

static char *usage = "RENDIR path [TO] name\r\n";

/* Maps a drive anew if it lay in the renamed directory. */
static void follow(int drive, struct place *old, struct place *new)
{
	struct place place, root;
	char moved[LINE_SIZE], *trouble;
	unsigned length = strlen(old->path);

	if (!shell_drives()->find_drive(drive, &place) || !lies_within(&place, old))
		return;
	format(moved, sizeof moved, "%s%s", new->path, place.path + length);
	root.server = place.server;
	root.root = place.root < length ? place.root : place.root - length + strlen(new->path);
	copy_part(root.path, sizeof root.path, moved, root.root);
	format(place.path, sizeof place.path, "%c:\\%s", 'A' + drive, moved + root.root + is_slash(moved[root.root]));
	trouble = map_drive(drive, &root);
	if (trouble || dos(DOS_CHANGE_DIRECTORY, 0, 0, (unsigned)place.path)) {
		warn("Drive %c: could not follow the directory. Map it again.\n", 'A' + drive);
		errorlevel = FAILED;
	}
}

/* The new name may come with a path, if that leads to the same parent. */
static void find_new_place(char *name, struct place *old, struct place *new)
{
	struct place parent;

	parent = *old;
	leave(&parent);
	*new = parent;
	new->root = strlen(new->path);
	if (strchr(name, ':') || strchr(name, '\\'))
		locate(name, new);
	else
		check(follow_path(new, name));
	if (!lies_within(new, &parent) || last_name(new) != new->path + (last_name(old) - old->path) || !*last_name(new))
		fail("RENDIR cannot move a directory. Give only its new name.");
}

int main(void)
{
	struct selection selection;
	struct place *old = &selection.directory, new;
	char path[LINE_SIZE], name[LINE_SIZE];
	unsigned code;
	int drive;

	read_arguments(usage);
	take_whole_path(path, sizeof path);
	take_new_name(name, sizeof name);
	if (!*name || has_wildcard(path) || has_wildcard(name))
		mistyped("Name one directory and its new name, as in RENDIR OLD TO NEW.");
	end_of_arguments();
	select_on_server(path, &selection);
	if (*selection.pattern)
		fail("%s has no directory %s.", full_name(old), selection.pattern);
	if (is_top(old))
		fail("%s is a volume, which RENDIR cannot rename.", full_name(old));
	find_new_place(name, old, &new);
	begin(NCP_RENAME_DIRECTORY);
	put_byte(0);
	put_name(old->path, strlen(old->path));
	put_name(last_name(&new), strlen(last_name(&new)));
	if ((code = send()) != 0)
		fail("Cannot rename %s: %s.", full_name(old), explain_file(code));
	print("Directory renamed to %s.\n", last_name(&new));
	for (drive = 0; drive < DRIVES; drive++)
		follow(drive, old, &new);
	return errorlevel;
}
