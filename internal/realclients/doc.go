// Package realclients holds the tests that run other people's NetWare clients
// against the ncpd binary, inside private network namespaces. They need Linux,
// /dev/net/tun, qemu-system-i386, mtools and pdftotext.
//
// The clients are not part of this project. The tests skip unless NCPD_CLIENTS
// names a folder with what [ncpd/internal/dostest] lists, and also:
//
//	programs/NET.EXE     mars_nwe's LOGIN, MAP and CAPTURE
//	programs/NEWQ.EXE    a NOVLIB 2.1 program: it logs in, creates the queue NEWQ, adds
//	                     SYS:PUBLIC\HELLO.TXT on user hold, reads the job and releases it
//	programs/NOVALL.EXE  one that calls NOVLIB's bindery, queue, job and capture functions
//	programs/NOVDIR.EXE  one that calls its directory, file, volume and trustee functions
//	ncpfs/run            `run TOOL ARG...` runs a tool of ncpfs 2.2.6 over IPX in Ethernet II,
//	                     on the interface IPXSHIM_IF, whose network is IPXSHIM_NET;
//	                     IPXSHIM_STATE names a scratch file that the tools share
//
// The NOVLIB programs write name=value lines to COM1, then DONE. The names and
// the right values are in the tests and in testdata/novall.txt.
//
// If NCPD_RECORD names a folder, each test leaves its traffic there as
// TESTNAME.pcap. The files of captures/ are written there too, under their own names.
package realclients
