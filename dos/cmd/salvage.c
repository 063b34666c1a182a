/* SALVAGE brings erased files back. */

#include "tree/tree.h"

static char *usage =
	"SALVAGE [path] [options]     With no option, it lists erased files and asks.\r\n"
	"  /LIST       only list them\r\n"
	"  /RECOVER    bring back the newest version of each\r\n"
	"  /NUMBER=n   bring back the one with that number in the list\r\n"
	"  /AS=name    bring it back under another name, which may have wildcards\r\n";

#define NAME_TAKEN 0xFE

static struct selection selection;
static char new_pattern[SHORT_NAME_SIZE];
static byte chosen[BIG];
static int found, asking;

static void offer(struct place *directory, struct erased *erased)
{
	offer_row(erased);
}

static void offer_all(void)
{
	each_erased(&selection.directory, pattern_of(&selection), offer);
}

static int by_name_and_newest(struct erased *a, struct erased *b)
{
	int order = compare_names(a->entry.name, b->entry.name);

	return order ? order : compare_numbers(b->number, a->number, sizeof a->number);
}

static void in_order(void (*visit)())
{
	each_in_order(sizeof(struct erased), offer_all, by_name_and_newest, visit);
}

static void show(struct erased *erased)
{
	if (!found) {
		print("Erased files in %s", full_name(&selection.directory));
		end_line();
		print("    Number  Name                   Size  Erased           By");
		end_line();
	}
	found = 1;
	print("%10s  %-12s", big_text(erased->number, sizeof erased->number, 0), erased->entry.name);
	print("%15s  %s  %s", big_text(erased->entry.size, 4, 1), stamp_text(&erased->when), owner_name(erased->eraser));
	end_line();
}

static unsigned recover_as(struct erased *erased, char *name)
{
	begin_on_erased(NCP87_RECOVER, erased);
	put_name(name, strlen(name));
	return send();
}

static void recover(struct erased *erased)
{
	char name[LINE_SIZE];
	unsigned code;

	found = 1;
	rename_by_pattern(erased->entry.name, *new_pattern ? new_pattern : "*.*", name, sizeof name);
	while ((code = recover_as(erased, name)) == NAME_TAKEN && asking) {
		ask("That name is taken. Another name, or Enter to leave it: ", name, sizeof name, 0);
		to_upper(name);
		if (!*name)
			return;
	}
	if (code == NAME_TAKEN)
		cannot_with_erased("recover", &selection.directory, erased, "that name is taken. Add /AS=name");
	else if (code)
		cannot_with_erased("recover", &selection.directory, erased,
			code == NO_CREATE_RIGHT ? "you need the Read, File Scan and Create rights" : explain_file(code));
	else
		print("%s is recovered as %s.\n", erased->entry.name, name);
}

static void recover_if_newest(struct erased *erased)
{
	static char previous[SHORT_NAME_SIZE];

	if (compare_names(previous, erased->entry.name))
		recover(erased);
	copy(previous, sizeof previous, erased->entry.name);
}

static void recover_if_chosen(struct place *directory, struct erased *erased)
{
	byte number[BIG];

	big_set(number, erased->number, sizeof erased->number);
	if (same_bytes(number, chosen, BIG))
		recover(erased);
}

static void recover_chosen(void)
{
	found = 0;
	each_erased(&selection.directory, pattern_of(&selection), recover_if_chosen);
	if (!found) {
		warn("No erased file in the list has the number %s.\n", big_text(chosen, BIG, 0));
		errorlevel = FAILED;
	}
}

static void ask_for_files(void)
{
	char answer[LINE_SIZE];

	asking = 1;
	for (;;) {
		ask("The number to recover, ALL for the newest of each, or Enter to end: ", answer, sizeof answer, 0);
		if (!*answer)
			return;
		if (same(answer, "ALL")) {
			in_order(recover_if_newest);
			return;
		}
		if (read_big(answer, chosen))
			recover_chosen();
	}
}

int main(void)
{
	char path[LINE_SIZE], number[LINE_SIZE];
	int listing = 0, recovering = 0;

	read_arguments(usage);
	take_whole_path(path, sizeof path);
	*number = 0;
	while (next_option()) {
		if (option_is("List")) {
			listing = 1;
			continue;
		}
		recovering = 1;
		if (option_is("AS"))
			option_text(new_pattern, sizeof new_pattern, "/");
		else if (option_is("Number"))
			option_text(number, sizeof number, "/");
		else if (!option_is("Recover"))
			unknown_option();
	}
	to_upper(new_pattern);
	if (listing && recovering)
		mistyped("/LIST goes with no other option.");
	if (*number && !read_big(number, chosen))
		mistyped("/NUMBER takes a number from the list.");
	select_on_server(path, &selection);
	if (*number) {
		recover_chosen();
		return errorlevel;
	}
	if (recovering)
		in_order(recover_if_newest);
	else
		in_order(show);
	if (!found) {
		warn("Found no erased %s in %s.\n", *selection.pattern ? selection.pattern : "files", full_name(&selection.directory));
		return recovering ? FAILED : errorlevel;
	}
	if (!listing && !recovering)
		ask_for_files();
	return errorlevel;
}
