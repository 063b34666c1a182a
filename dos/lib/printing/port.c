/* Spellings that only the printing programs take. */

#include "printing/printing.h"

/* -NB is /NB. */
int next_print_option(void)
{
	take_keyword(&arguments, "-");
	return next_option();
}

/* L=2, L2, L=LPT2 or LPT2: */
unsigned option_port(void)
{
	char word[LINE_SIZE], *rest = word;
	unsigned number;

	option_name(word, sizeof word);
	if (starts_with(rest, "LPT"))
		rest += 3;
	if (!take_number(&rest, &number) || (*rest && !same(rest, ":")) || number < 1 || number > MAX_PORTS)
		mistyped("There is no port %s. Give a number from 1 to %u, as in L=1.", word, MAX_PORTS);
	return number - 1;
}
