/* Attributes, as FLAG, FLAGDIR and NDIR read and show them. */

#include "tree/tree.h"

#define SHAREABLE 0x0080
#define INDEXED 0x2000
#define ALL_LOW 0xD0A7 /* all but Execute Only and Indexed */
#define ALL_HIGH 0x000F
#define INHIBITS 0x0006 /* of deleting and renaming, in the second word */

struct attribute {
	char *code, *name;
	unsigned low, high;
	int clears;
};

/* The first SHOWN are in the order of a listing. */
#define SHOWN 13

static struct attribute of_files[] = {
	{"Ro", "ReadOnly", READ_ONLY, 0, 0},
	{"S", "Shareable", SHAREABLE, 0, 0},
	{"A", "ArchiveNeeded", ARCHIVE_NEEDED, 0, 0},
	{"X", "ExecuteOnly", EXECUTE_ONLY, 0, 0},
	{"H", "Hidden", 0x0002, 0, 0},
	{"Sy", "System", 0x0004, 0, 0},
	{"T", "Transactional", 0x1000, 0, 0},
	{"P", "Purge", 0, 0x0001, 0},
	{"Ra", "ReadAudit", 0x4000, 0, 0},
	{"Wa", "WriteAudit", 0x8000, 0, 0},
	{"Ci", "CopyInhibit", 0, 0x0008, 0},
	{"Di", "DeleteInhibit", 0, 0x0004, 0},
	{"Ri", "RenameInhibit", 0, 0x0002, 0},
	{"Rw", "ReadWrite", READ_ONLY, 0, 1},
	{"Sh", "Sharable", SHAREABLE, 0, 0},
	{"Ns", "NonShareable", SHAREABLE, 0, 1},
	{"Ns", "NonSharable", SHAREABLE, 0, 1},
	{"Eo", "", EXECUTE_ONLY, 0, 0},
	{"I", "Indexed", INDEXED, 0, 0},
	{"C", "", 0, 0x0008, 0},
	{"D", "", 0, 0x0004, 0},
	{"R", "", 0, 0x0002, 0},
	{"All", "", ALL_LOW, ALL_HIGH, 0},
	{"N", "Normal", ALL_LOW | INDEXED, ALL_HIGH, 1},
	{NULL, NULL, 0, 0, 0}
};

#define SHOWN_OF_DIRECTORIES 5

static struct attribute of_directories[] = {
	{"Sy", "System", 0x0004, 0, 0},
	{"H", "Hidden", 0x0002, 0, 0},
	{"Di", "DeleteInhibit", 0, 0x0004, 0},
	{"Ri", "RenameInhibit", 0, 0x0002, 0},
	{"P", "Purge", 0, 0x0001, 0},
	{"S", "", 0x0004, 0, 0},
	{"D", "", 0, 0x0004, 0},
	{"R", "", 0, 0x0002, 0},
	{"N", "Normal", HIDDEN_AND_SYSTEM, 0x0007, 1},
	{NULL, NULL, 0, 0, 0}
};

/* Takes the rest of a word if it is the start of just one name, and otherwise the longest code. */
static struct attribute *take_attribute(char **word, struct attribute *table)
{
	struct attribute *named = NULL, *coded = NULL;
	unsigned length = strlen(*word);

	for (; table->code; table++) {
		if (length >= 3 && starts_with(table->name, *word)) {
			if (named && (named->low != table->low || named->clears != table->clears))
				return NULL;
			named = table;
		}
		if (starts_with(*word, table->code) && (!coded || strlen(table->code) > strlen(coded->code)))
			coded = table;
	}
	*word += named ? length : coded ? strlen(coded->code) : 0;
	return named ? named : coded;
}

static void note(struct flags *flags, unsigned low, unsigned high, int clears)
{
	unsigned *more = clears ? flags->clear : flags->set, *less = clears ? flags->set : flags->clear;

	more[0] |= low;
	more[1] |= high;
	less[0] &= ~low;
	less[1] &= ~high;
}

/* Joins the two words of a name such as READ ONLY. */
int take_flag_word(char *word, unsigned size)
{
	char joined[LINE_SIZE], second[NAME_SIZE], *ahead;
	struct attribute *attribute;

	while (strchr(" \t,", *arguments))
		arguments++;
	if (!take_word(&arguments, word, size, ","))
		return *arguments;
	ahead = arguments;
	take_word(&ahead, second, sizeof second, ",");
	format(joined, sizeof joined, "%s%s", word, second);
	for (attribute = of_files; attribute->code; attribute++) {
		if (*attribute->name && same(joined + (*word == '+' || *word == '-'), attribute->name)) {
			copy(word, size, joined);
			arguments = ahead;
		}
	}
	return 1;
}

/* A word may run codes together, as SRW does. A sign holds until the next one. */
void take_flags(char *word, struct flags *flags, int of_directory)
{
	static int minus;
	struct attribute *found;
	char *rest = word;

	while (*rest) {
		if (strchr("+-", *rest)) {
			minus = *rest++ == '-';
			continue;
		}
		found = take_attribute(&rest, of_directory ? of_directories : of_files);
		if (!found || (minus && same(found->code, "N")))
			mistyped("A %s has no attribute %s.", of_directory ? "directory" : "file", word);
		note(flags, found->low, found->low == READ_ONLY ? INHIBITS : found->high, minus != found->clears);
	}
}

int names_any(struct flags *flags)
{
	return flags->set[0] || flags->set[1] || flags->clear[0] || flags->clear[1];
}

int find_flag(char *word, struct flags *flags)
{
	struct attribute *found = take_attribute(&word, of_files);

	if (!found || *word)
		return 0;
	note(flags, found->low, found->high, found->clears);
	return 1;
}

unsigned change_flags(struct place *place, struct entry *entry, struct flags *flags)
{
	unsigned wanted[2], i, code;

	for (i = 0; i < 2; i++)
		wanted[i] = (entry->attributes[i] & ~flags->clear[i]) | flags->set[i];
	if (same_bytes(wanted, entry->attributes, sizeof wanted))
		return 0;
	if ((code = set_attributes(place, wanted)) == 0)
		memcpy(entry->attributes, wanted, sizeof wanted);
	return code;
}

static int has(struct entry *entry, struct attribute *attribute)
{
	return (entry->attributes[0] & attribute->low) || (entry->attributes[1] & attribute->high);
}

static char text[48];

char *flags_text(struct entry *entry, char *gap)
{
	struct attribute *attribute;

	copy(text, sizeof text, has(entry, of_files) ? "Ro" : "Rw");
	for (attribute = of_files + 1; attribute < of_files + SHOWN; attribute++) {
		append(text, sizeof text, gap);
		append(text, sizeof text, has(entry, attribute) ? attribute->code : attribute->code[1] ? "--" : "-");
	}
	return text;
}

char *directory_flags_text(struct entry *entry)
{
	struct attribute *attribute;

	*text = 0;
	for (attribute = of_directories; attribute < of_directories + SHOWN_OF_DIRECTORIES; attribute++) {
		if (has(entry, attribute)) {
			append(text, sizeof text, " ");
			append(text, sizeof text, attribute->name);
		}
	}
	return *text ? text + 1 : "Normal";
}
