/* Where a path ends on the command line. */

#include "ncp/ncp.h"

/* In a batch file, SYS:HOME\%1\*.* and %2\SYS:HOME may have lost a name. */
static void refuse_gaps(char *path)
{
	char *c;
	int has_gap = is_slash(path[0]) && !is_slash(path[1]) && names_volume(path);

	for (c = path; *c; c = next_char(c))
		has_gap |= c > path && is_slash(c[0]) && is_slash(c[1]);
	if (has_gap)
		mistyped("A name is missing in %s. Add it, or leave out the spare slash.", path);
}

/* In a path that names a volume, a slash parts directories until a wildcard has come. Elsewhere it starts an option. */
int take_path(char *path, unsigned size)
{
	char *start = skip_blanks(arguments), *ahead = start, *c;
	int wild = 0, on_volume;

	refuse_empty_quotes();
	take_word(&ahead, path, size, ",");
	on_volume = names_volume(path) && (*path != '/' || path[1] == '/');
	if (*start == '"') {
		arguments = ahead;
	} else {
		for (c = path; *c && (*c != '/' || (on_volume && !wild)); c = next_char(c))
			wild |= *c == '*' || *c == '?';
		*c = 0;
		arguments = skip_blanks(start + (c - path));
	}
	refuse_gaps(path);
	return *path;
}

/* What is left of SYS:HOME\%1 would be everybody's directory. */
int take_whole_path(char *path, unsigned size)
{
	char *last;

	if (!take_path(path, size))
		return 0;
	last = path + strlen(path) - 1;
	if ((ends_in(path, '\\') || ends_in(path, '/')) && last > path && last[-1] != ':')
		mistyped("A name is missing at the end of %s. Add it, or leave out the last slash.", path);
	return 1;
}
