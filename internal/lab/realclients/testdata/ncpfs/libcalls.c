/* libcalls locks a record and uses a name space's fields through ncpfs's library.
 * It takes the tools' login options. SYS:PUBLIC must hold STOCK.DBF. */

#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <ncp/nwcalls.h>

enum { READ_WRITE = 3, ANY_FILE = 6, SYS = 0, EVERY_FIELD = 0x3FFF, ATTRIBUTES = 1, UPDATE_DATE = 8 };

static const char path[] = "SYS:PUBLIC/STOCK.DBF";

static void try_locks(NWCONN_HANDLE conn) {
	struct ncp_file_info a, b;
	printf("open=%lX\n", ncp_open_file(conn, 0, path, ANY_FILE, READ_WRITE, &a) | ncp_open_file(conn, 0, path, ANY_FILE, READ_WRITE, &b));
	printf("lock=%X\n", ncp_log_physical_record(conn, (char *)a.file_id, 250, 10, NCP_PHYSREC_EX, 0));
	printf("beside=%X\n", ncp_log_physical_record(conn, (char *)b.file_id, 260, 1, NCP_PHYSREC_EX, 0));
	time_t began = time(NULL);
	printf("within=%X\n", ncp_log_physical_record(conn, (char *)b.file_id, 259, 1, NCP_PHYSREC_EX, 9));
	printf("brief=%d\n", time(NULL) - began < 30);
	printf("clear=%X\n", ncp_clear_physical_record(conn, (char *)a.file_id, 250, 10));
}

/* hold_briefly has another station lock a record, and free it a second later. It returns once that is locked. */
static void hold_briefly(int argc, char **argv) {
	int told[2];
	char held = 0;
	if (pipe(told) == 0 && fork() == 0) {
		long err;
		struct ncp_file_info file;
		NWCONN_HANDLE conn = ncp_initialize(&argc, argv, 1, &err);
		held = conn && !ncp_open_file(conn, 0, path, ANY_FILE, READ_WRITE, &file) &&
			!ncp_log_physical_record(conn, (char *)file.file_id, 301, 7, NCP_PHYSREC_EX, 0);
		if (write(told[1], &held, 1) == 1 && held) {
			sleep(1);
			ncp_close(conn);
		}
		_exit(0);
	}
	printf("held=%d\n", read(told[0], &held, 1) == 1 && held);
}

static void try_waiting(NWCONN_HANDLE conn) {
	enum { MINUTE = 1092, GET_COMPLETION = 112 };
	struct ncp_file_info file;
	ncp_open_file(conn, 0, path, ANY_FILE, READ_WRITE, &file);
	printf("waited=%X\n", ncp_log_physical_record(conn, (char *)file.file_id, 307, 1, NCP_PHYSREC_EX, MINUTE));
	printf("completion=%X\n", NWRequestSimple(conn, GET_COMPLETION, NULL, 0, NULL));
	printf("again=%X\n", NWRequestSimple(conn, GET_COMPLETION, NULL, 0, NULL));
}

static void show_field(NWCONN_HANDLE conn, unsigned entry, const char *name, unsigned bit) {
	struct ncp_namespace_format format;
	unsigned char all[512], field[256];
	size_t size = 0, length = 0;
	ncp_ns_obtain_namespace_info_format(conn, SYS, NW_NS_DOS, &format, sizeof format);
	ncp_ns_obtain_entry_namespace_info(conn, NW_NS_DOS, SYS, entry, NW_NS_DOS, EVERY_FIELD, all, &size, sizeof all);
	ncp_ns_get_namespace_info_element(&format, EVERY_FIELD, all, size, bit, field, &length, sizeof field);
	printf("%s=", name);
	for (size_t i = 0; i < length; i++)
		printf("%02X", field[i]);
	printf("\n");
}

static void try_fields(NWCONN_HANDLE conn) {
	struct nw_info_struct top, dir, file;
	ncp_do_lookup(conn, NULL, "SYS", &top);
	ncp_do_lookup(conn, &top, "PUBLIC", &dir);
	ncp_do_lookup(conn, &dir, "STOCK.DBF", &file);
	const unsigned char sent[] = {0x22, 0, 0, 0, 0x42, 0x2C};
	printf("set=%X\n", ncp_ns_modify_entry_namespace_info(conn, NW_NS_DOS, SYS, file.dirEntNum, NW_NS_DOS,
		1 << ATTRIBUTES | 1 << UPDATE_DATE, sent, sizeof sent));
	show_field(conn, file.dirEntNum, "name", 0);
	show_field(conn, file.dirEntNum, "attributes", ATTRIBUTES);
	show_field(conn, file.dirEntNum, "date", UPDATE_DATE);
	show_field(conn, file.dirEntNum, "limit", 13);
}

int main(int argc, char **argv) {
	long err;
	hold_briefly(argc, argv);
	NWCONN_HANDLE conn = ncp_initialize(&argc, argv, 1, &err);
	if (!conn) {
		printf("login=%lX\n", err);
		return 1;
	}
	try_waiting(conn);
	try_fields(conn);
	try_locks(conn);
	ncp_close(conn);
	return 0;
}
