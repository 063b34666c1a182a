/* Rights as people write them. */

#include "rights/rights.h"

struct right all_rights[RIGHT_COUNT] = {
	{'S', "SUPERVISORY", SUPERVISORY},
	{'R', "READ", 0x01},
	{'W', "WRITE", 0x02},
	{'C', "CREATE", 0x08},
	{'E', "ERASE", 0x10},
	{'M', "MODIFY", 0x80},
	{'F', "FILESCAN", 0x40},
	{'A', "ACCESSCONTROL", 0x20}
};

/* A name or its start, or letters run together. A misspelt name, such as EARSE or REAS, must not pass for letters. */
static unsigned rights_of_word(char *word)
{
	struct right *right, *end = all_rights + RIGHT_COUNT;
	unsigned rights = 0;
	char *letter;

	for (right = all_rights; right < end; right++)
		if (strlen(word) > 3 && starts_with(right->name, word))
			return right->bit;
	for (letter = word; *letter; letter++) {
		for (right = all_rights; right < end && right->letter != upper(*letter); right++)
			;
		if (right == end || rights & right->bit)
			mistyped("There is no right %s. The rights are S R W C E M F A.", word);
		if (right->bit == SUPERVISORY && letter > word)
			mistyped("There is no right %s. If you mean S, the Supervisory right, put it first or by itself.", word);
		rights |= right->bit;
	}
	return rights;
}

static int at_end_of_list(void)
{
	char *ahead;

	while (strchr(" \t,[]", *arguments))
		arguments++;
	ahead = arguments;
	return !*ahead || *ahead == '/' || take_keyword(&ahead, "FOR") || take_keyword(&ahead, "TO") || take_keyword(&ahead, "FROM");
}

static int take(char *keyword)
{
	return take_keyword(&arguments, keyword);
}

int take_rights(struct rights_list *list, unsigned all)
{
	char word[LINE_SIZE];
	int any = 0, but = take("ALL BUT");
	unsigned named = 0;

	list->alone = but || take("ONLY");
	for (; !at_end_of_list(); any = 1) {
		if (take("ALL")) {
			named |= all;
		} else if (take("N") || take("NO RIGHTS") || take("NONE") || take("NOTHING")) {
			list->alone = 1;
		} else if (take("FILE SCAN")) {
			named |= rights_of_word("F");
		} else if (take("ACCESS CONTROL")) {
			named |= rights_of_word("A");
		} else {
			refuse_empty_quotes();
			take_word(&arguments, word, sizeof word, ",]/");
			named |= rights_of_word(word);
		}
	}
	if (list->alone && !any)
		mistyped("Name the rights after ONLY or ALL BUT.");
	list->rights = but ? all & ~named : named;
	return any;
}

char *rights_text(unsigned rights)
{
	static char text[] = "[SRWCEMFA]";
	unsigned i;

	for (i = 0; i < RIGHT_COUNT; i++)
		text[1 + i] = rights & all_rights[i].bit ? all_rights[i].letter : ' ';
	return text;
}
