/* Print queues and their jobs. */

#ifndef PRINTING_H
#define PRINTING_H

#include "bindery/bindery.h"

/* Calls */
#define NCP_GET_PRINTER_QUEUE SUBFUNCTION(17, 10)
#define NCP_CREATE_JOB SUBFUNCTION(23, 121)
#define NCP_READ_JOB SUBFUNCTION(23, 122)
#define NCP_CHANGE_JOB SUBFUNCTION(23, 123)
#define NCP_GET_QUEUE_STATUS SUBFUNCTION(23, 125)
#define NCP_START_JOB SUBFUNCTION(23, 127)
#define NCP_REMOVE_JOB SUBFUNCTION(23, 128)
#define NCP_LIST_JOBS SUBFUNCTION(23, 129)
#define NCP_GET_JOB_SIZE SUBFUNCTION(23, 135)

/* printing.c: what CAPTURE and NPRINT share. */

#define KEEP_IF_CUT_OFF 0x04
#define NO_FORM_FEED 0x08
#define NOTIFY 0x10
#define EXPAND_TABS 0x40
#define BANNER 0x80

#define BANNER_SIZE 13
#define PAGE_LINES 66
#define PAGE_COLUMNS 132

#define FORM_NAME_SIZE 41
#define JOB_NAME_SIZE 32
#define MAX_FORM 255
#define MAX_COPIES 255
#define MAX_TAB_SIZE 18
#define MAX_TIMEOUT 1000

#define PRINT_USAGE \
	"  Q=queue  P=printer number  J=PRINTCON job  F=form number or name  C=copies\r\n" \
	"  B=banner text  NAM=banner name  NB (no banner)  NOTI (notify)  NNOTI\r\n" \
	"  T=tab size  NT (leave tabs alone)  FF (form feed at the end)  NFF\r\n"

struct printing {
	struct object queue;
	unsigned flags, tab_size, copies, form;
	unsigned printer; /* whose queue is taken if none is named */
	char banner[BANNER_SIZE], user[BANNER_SIZE], form_name[FORM_NAME_SIZE], job[JOB_NAME_SIZE];
	char queue_server[NAME_SIZE]; /* from Q=server/queue, or from a PRINTCON job */
	unsigned port, timeout, joins_jobs; /* CAPTURE's alone */
	int fell_short; /* something was not honoured, and the user has been told */
};

extern struct printing printing;

int print_option(void);
void take_other_word(void); /* for an option that nothing else has taken */
int lacks_destination(void); /* the line names no queue or printer, and printer 0 has no queue */
void complete_printing(void);

/* queue.c */

void find_queue(struct object *queue);

/* port.c: what CAPTURE and ENDCAP share. */

#define MAX_PORTS 9

int next_print_option(void);
unsigned option_port(void); /* 0 is LPT1 */

/* forms.c */

char *find_form(char *name, unsigned *number);

/* printcon.c */

char *read_job_configuration(void); /* the one that printing.job names, or else the user's default, if any */

/* print_server.c: commands over SPX. Numbers in them are little-endian. */

#define PRINT_SERVER_REPLY 534

extern byte *print_server_reply; /* starts with the code */

void connect_to_print_server(char *name); /* and logs in, as the user of the current server */
unsigned ask_print_server(byte *command, unsigned length);

/* A job, as 23/121 to 23/123 carry it. */
struct job {
	byte links[10], station[8], owner[4], target_server[4], target_time[6], entry_time[6];
	byte number[4], type[2], position[2], control[2];
	byte file_name[14], handle[4], server_station[8], server_id[4];
	char description[50];
	byte version, tab_size, copies[2], print_flags[2], lines[2], columns[2], form_name[16], reserved[6];
	char banner_user[13], banner_text[13], header_name[14], directory[80];
};

#define JOB_RESTARTS 0x10
#define JOB_OPEN 0x20
#define USER_HOLD 0x40
#define OPERATOR_HOLD 0x80

#endif
