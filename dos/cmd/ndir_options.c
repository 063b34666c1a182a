/* NDIR's options. After the first slash, blanks part them as well as slashes do. */

#include "../cmd/ndir.h"

#define MAX_TESTS 16 /* more than a command line has room for */
#define LESS (-1)
#define EQUAL 0
#define GREATER 1

struct listing listing;

static struct test {
	int field, relation, negated;
	byte value[BIG];
	char name[NAME_SIZE];
} tests[MAX_TESTS];
static unsigned test_count;
static struct flags required; /* to be set, and to be clear */

static char word[LINE_SIZE];

static int next_word(void)
{
	while (strchr(" \t/", *arguments))
		arguments++;
	if (!*arguments)
		return *word = 0;
	take_word(&arguments, word, sizeof word, "/");
	return 1;
}

static int word_is(char *name, unsigned least)
{
	return strlen(word) >= least && starts_with(name, word);
}

static int field_of_word(void)
{
	static char *names[] = {"", "OWNER", "SIZE", "UPDATE", "CREATE", "ACCESS", "ARCHIVE"};
	int field;

	for (field = BY_ARCHIVE; field > BY_NAME && !word_is(names[field], 2); field--)
		;
	return field;
}

/* Month, day and year, with any one character between them. */
static int read_date(char *text, struct stamp *stamp)
{
	unsigned month, day, year;

	if (!take_number(&text, &month) || !*text++ || !take_number(&text, &day) || !*text++ || !take_number(&text, &year) || *text)
		return 0;
	if (year < 100)
		year += year < 80 ? 2000 : 1900;
	stamp->date = (year - 1980) << 9 | month << 5 | day;
	return month >= 1 && month <= 12 && day >= 1 && day <= 31 && year >= 1980 && year <= 2107;
}

static int read_relation(void)
{
	int relation;

	if (word_is("LESS", 2) || word_is("BEFORE", 3))
		relation = LESS;
	else if (word_is("GREATER", 2) || word_is("AFTER", 3))
		relation = GREATER;
	else if (word_is("EQUAL", 2) || same(word, "="))
		relation = EQUAL;
	else
		mistyped("A restriction needs EQ, GR, LE, BEF or AFT, as in /SIZE GR 1000.");
	if (!take_keyword(&arguments, "THAN"))
		take_keyword(&arguments, "TO");
	return relation;
}

static void read_test(int field, int negated)
{
	struct test *test = tests + test_count;

	if (test_count++ == MAX_TESTS)
		mistyped("NDIR takes at most %u restrictions.", MAX_TESTS);
	test->field = field;
	test->negated = negated != take_keyword(&arguments, "NOT");
	next_word();
	test->relation = read_relation();
	if (!take_word(&arguments, word, sizeof word, field >= BY_UPDATE ? "" : "/"))
		mistyped("A restriction needs a value, as in /SIZE GR 1000.");
	if (field == BY_OWNER)
		copy(test->name, sizeof test->name, word);
	else if (field == BY_SIZE && !read_big(word, test->value))
		mistyped("%s is not a size in bytes.", word);
	else if (field != BY_SIZE && !read_date(word, (struct stamp *)test->value))
		mistyped("%s is not a date. Write month-day-year, as in 12-31-94.", word);
}

static int read_attribute(int negated)
{
	struct flags one;
	unsigned i;

	memset(&one, 0, sizeof one);
	if (!find_flag(word, &one))
		return 0;
	for (i = 0; i < 2; i++) {
		required.set[i] |= negated ? one.clear[i] : one.set[i];
		required.clear[i] |= negated ? one.set[i] : one.clear[i];
	}
	return 1;
}

static void read_restriction(void)
{
	int negated = same(word, "NOT");

	if (negated)
		next_word();
	if (field_of_word())
		read_test(field_of_word(), negated);
	else if (!read_attribute(negated))
		mistyped("There is no option %s.", *word ? word : "NOT");
}

/* With no field it sorts by name. */
static void read_sort(void)
{
	char *before = arguments;

	next_word();
	listing.sort = field_of_word();
	if (!listing.sort)
		arguments = before;
}

void read_ndir_options(void)
{
	listing.files = listing.directories = 1;
	while (next_word()) {
		if (same(word, "FO") || word_is("FILES", 4)) {
			listing.directories = 0;
			take_keyword(&arguments, "ONLY");
		} else if (same(word, "DO") || word_is("DIRECTORIES", 3)) {
			listing.files = 0;
			take_keyword(&arguments, "ONLY");
		} else if (word_is("SUBDIRECTORIES", 3)) {
			listing.below = 1;
		} else if (word_is("DATES", 1)) {
			listing.dates = 1;
		} else if (word_is("RIGHTS", 3) || same(word, "R")) {
			listing.rights = 1;
		} else if (word_is("LONGNAMES", 1)) {
			listing.long_names = 1;
		} else if (word_is("CONTINUOUS", 1)) {
			continuous = 1;
		} else if (word_is("REVERSE", 3)) {
			listing.reverse = 1;
		} else if (word_is("UNSORTED", 2)) {
			listing.unsorted = 1;
		} else if (same(word, "SORT")) {
			read_sort();
		} else if (word_is("MACINTOSH", 3)) {
			mistyped("/MAC is not supported: no volume has Macintosh names.");
		} else {
			read_restriction();
		}
	}
	if (listing.dates && listing.rights)
		mistyped("Choose one of /DATES and /RIGHTS.");
}

void get_key(struct entry *entry, int field, byte *key)
{
	memset(key, 0, BIG);
	if (field == BY_SIZE)
		memcpy(key, entry->size, 4);
	else if (field == BY_UPDATE)
		memcpy(key, &entry->updated, 4);
	else if (field == BY_CREATION)
		memcpy(key, &entry->created, 4);
	else if (field == BY_ARCHIVE)
		memcpy(key, &entry->archived, 4);
	else if (field == BY_ACCESS)
		((struct stamp *)key)->date = entry->accessed;
}

static int passes(struct entry *entry, struct test *test)
{
	byte key[BIG];
	int order;

	get_key(entry, test->field, key);
	if (test->field >= BY_UPDATE)
		((struct stamp *)key)->time = 0;
	if (test->field == BY_OWNER)
		order = compare(owner_name(entry->owner), test->name);
	else
		order = compare_numbers(key, test->value, BIG);
	return ((order < 0 ? LESS : order > 0 ? GREATER : EQUAL) == test->relation) != test->negated;
}

int is_wanted(struct entry *entry)
{
	unsigned i;

	for (i = 0; i < 2; i++)
		if ((required.set[i] & ~entry->attributes[i]) || (required.clear[i] & entry->attributes[i]))
			return 0;
	for (i = 0; i < test_count; i++)
		if (!passes(entry, tests + i))
			return 0;
	return 1;
}
