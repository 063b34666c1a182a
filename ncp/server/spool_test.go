package server

import (
	"os"
	"path/filepath"
	"testing"

	"ncpd/ncp"
	"ncpd/qms"
)

// spoolRig has a queue that is printer 2, with a job server on it.
func spoolRig(t *testing.T) (r *rig, queue ncp.ObjectID, server *testStation) {
	r = newRig(t)
	queue = r.addQueue("LASER")
	check(t, r.config.Queues.Host().Configure(queue, func(s *qms.Settings) error { s.Printers[2] = true; return nil }))
	return r, queue, r.jobServer("BOB", queue)
}

func (s *testStation) setSpoolFlags(flags, printer int) {
	const tabSize, copies, form = 4, 3, 5
	s.must(17, 2, flags, tabSize, printer, copies, form, 0, padded("LEDGER", 14))
}

func TestSpoolFileBecomesAJob(t *testing.T) {
	r, queue, bob := spoolRig(t)
	alice := r.login("ALICE")
	equal(t, "printer's queue", alice.must(17, 10, 2), []byte{0, 0, 0, byte(queue)})
	alice.wantHex("00 00 00 02", 17, 6, 2)
	alice.want(ncp.ErrFailure, alice.code(17, 6, 1))

	alice.must(17, 0, "thrown away")
	alice.must(17, 1, 0xFF)
	alice.must(17, 0, "two ")
	alice.must(17, 0, "pieces")
	alice.want(ncp.ErrNoQueue, alice.code(17, 1, 0)) // printer 0 has no queue, and nothing is lost
	alice.setSpoolFlags(0xC0, 2)
	alice.must(17, 1, 0)
	job := alice.must(23, 108, queue, alice.must(23, 107, queue)[2:])
	equal(t, "form", job[24:26], []byte{0, 5})
	equal(t, "tab size, copies and flags", job[104:110], []byte{0, 4, 0, 3, 0, 0xC0})
	equal(t, "banner", ncp.BeforeNUL(job[104+45:]), []byte("LEDGER"))
	bob.wantNext(newLayout, queue, "two pieces")
	bob.wantNothingReady(queue)
}

func TestInterruptedSpoolFile(t *testing.T) {
	r, queue, bob := spoolRig(t)
	for flags, text := range map[int]string{0: "dropped", 0x04: "kept"} {
		alice := r.login("ALICE")
		alice.setSpoolFlags(flags, 2)
		alice.must(17, 0, text)
		alice.disconnect()
	}
	bob.wantNext(newLayout, queue, "kept")
	bob.wantNothingReady(queue)
	if left, err := os.ReadDir(r.config.SpoolDir); err != nil || len(left) > 0 {
		t.Errorf("scratch files %v, %v", left, err)
	}
}

func TestSpoolingNamedFiles(t *testing.T) {
	r, queue, bob := spoolRig(t)
	boss := r.login("SUPERVISOR")
	boss.setSpoolFlags(0, 2)
	boss.must(17, 9, 0, "SYS:PUBLIC/KEPT.PRN")
	boss.must(17, 0, "captured")
	boss.must(17, 1, 0)
	bob.wantNext(newLayout, queue, "captured")
	equal(t, "the kept file", r.hostFile("PUBLIC/KEPT.PRN"), []byte("captured"))

	boss.setSpoolFlags(0x20, 2)
	boss.must(17, 3, 0, "SYS:PUBLIC/KEPT.PRN")
	bob.wantNext(newLayout, queue, "captured")
	if _, err := os.Stat(filepath.Join(r.sys, "PUBLIC/KEPT.PRN")); !os.IsNotExist(err) {
		t.Errorf("the file was not deleted: %v", err)
	}
}

func TestSpooledFileThatCannotBeDeletedIsQueuedOnce(t *testing.T) {
	r, queue, bob := spoolRig(t)
	r.putFile("PUBLIC/REPORT.TXT", "report")
	alice := r.login("ALICE")
	alice.setSpoolFlags(0x20, 2)
	alice.must(17, 3, 0, "SYS:PUBLIC/REPORT.TXT")
	bob.wantNext(newLayout, queue, "report")
}

func TestSpoolFileWithAHoleIsHeld(t *testing.T) {
	r, queue, bob := spoolRig(t)
	alice := r.login("ALICE")
	alice.setSpoolFlags(0, 2)
	check(t, os.Remove(r.config.SpoolDir))
	alice.want(ncp.ErrFailure, alice.code(17, 0, "page 1"))
	check(t, os.Mkdir(r.config.SpoolDir, 0o700))
	alice.must(17, 0, "page 2")
	alice.must(17, 1, 0)
	alice.wantHex("0001 0001", 23, 107, queue)
	bob.wantNothingReady(queue)
}

func TestStoppingQueuesAnInterruptedSpoolFile(t *testing.T) {
	r, queue, _ := spoolRig(t)
	alice := r.login("ALICE")
	alice.setSpoolFlags(0x04, 2)
	alice.must(17, 0, "kept")
	r.Close()
	if q, err := r.config.Queues.Host().Queue(queue); err != nil || len(q.Jobs) != 1 {
		t.Errorf("the queue is %+v, %v", q, err)
	}
}
