package faults

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// smallDisk returns a folder on a disk of 4 MiB. Outside the private mount
// namespace, it runs the test again inside one and returns "".
func smallDisk(t *testing.T) string {
	const variable = "NCPD_TEST_SMALL_DISK"
	if dir := os.Getenv(variable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m"); err != nil {
			unavailable(t, fmt.Sprint("cannot mount a tmpfs: ", err))
		}
		return dir
	}
	inner := exec.Command("/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	inner.Env = append(os.Environ(), variable+"="+t.TempDir())
	inner.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := inner.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("in the namespace: %v\n%s", err, output)
	} else if err != nil || !bytes.Contains(output, []byte("--- PASS")) {
		unavailable(t, fmt.Sprintf("no mount namespace: %v %s", err, output))
	}
	return ""
}

func TestFullDiskLosesNothing(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	s, filler := newSite(t, filepath.Join(disk, "data")), filepath.Join(disk, "filler")
	fill := func() {
		if err := os.WriteFile(filler, make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
	}
	s.serve()
	conn, queue := s.supervisor()
	want := []string{"small", large("large")}
	for _, text := range want {
		check(t, s.submit(queue, text))
	}
	ledger, err := call(t, conn, 67, 0, 0, 0, "SYS:PUBLIC/LEDGER.DBF")
	check(t, err)
	write := func(offset uint32) error {
		_, err := call(t, conn, 73, 0, 0, ledger[:6], offset, uint16(500), bytes.Repeat([]byte{'x'}, 500))
		return err
	}
	check(t, write(3500))

	fill()
	if err := write(3900); codeOf(err) != ncp.ErrDiskFull {
		t.Errorf("a write gave %v", err)
	}
	if info, err := os.Stat(filepath.Join(s.dir, "SYS/PUBLIC/LEDGER.DBF")); err != nil || info.Size() != 4000 {
		t.Errorf("the refused write changed the file: %v", err)
	}
	s.hasLogged("no space left on device")
	for _, text := range []string{"refused", large("refused")} {
		if err := s.submit(queue, text); !errors.Is(err, ncp.ErrDiskFull) && !errors.Is(err, ncp.ErrFailure) {
			t.Errorf("a job gave %v", err)
		}
	}
	var objects int
	for createObject(t, conn, fmt.Sprint("OBJECT", objects)) == nil {
		objects++
	}
	s.hasLogged("free or repair the disk")
	if _, err := queue.Jobs(t.Context()); err != nil {
		t.Errorf("reading stopped too: %v", err)
	}
	s.kill()

	// A start on the full disk either works or says why not.
	fill()
	s.launch()
	s.until("the server has started or ended", func() bool {
		return strings.Contains(s.log(), "msg=serving") || strings.Contains(s.log(), "no space left on device")
	})
	s.kill()

	check(t, os.Remove(filler))
	s.serve()
	if got := s.drain(); !slices.Equal(got, want) {
		t.Errorf("afterwards the jobs are %.20q", got)
	}
	conn, queue = s.supervisor()
	for n := range objects {
		if err := createObject(t, conn, fmt.Sprint("OBJECT", n)); codeOf(err) != ncp.ErrObjectExists {
			t.Fatalf("acknowledged object %d: %v", n, err)
		}
	}
	if left := s.namesIn(s.folder(queue)); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
}

func TestFullDiskOnlyPutsOffTheJournalsMove(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	s, filler := newSite(t, filepath.Join(disk, "data")), filepath.Join(disk, "filler")
	s.serve()
	conn, queue := s.supervisor()
	// The rest comes a second after the last commit, and the store's file has no room for these.
	want := slices.Repeat([]string{strings.Repeat("x", 30_000)}, 10)
	for _, text := range want {
		check(t, s.submit(queue, text))
	}
	if err := os.WriteFile(filler, make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	s.until("the server has tried to rest", func() bool { return strings.Contains(s.log(), "stay in the journal") })
	check(t, createObject(t, conn, "LATER"))
	s.kill()
	if output, err := s.command("job", "list").CombinedOutput(); err == nil || !strings.Contains(string(output), "do not delete") {
		t.Errorf("a command on the full disk gave %v: %s", err, output)
	}
	check(t, os.Remove(filler))
	s.serve()
	conn, _ = s.supervisor()
	if got, err := s.drain(), createObject(t, conn, "LATER"); !slices.Equal(got, want) || codeOf(err) != ncp.ErrObjectExists {
		t.Errorf("afterwards there are %d jobs, and making the object again gave %v", len(got), err)
	}
}

func TestMissingJobFileHoldsOnlyThatJob(t *testing.T) {
	s := newSite(t, t.TempDir())
	s.serve()
	_, queue := s.supervisor()
	for _, text := range []string{large("missing"), large("short"), "small", large("sound")} {
		check(t, s.submit(queue, text))
	}
	s.kill()
	var files []string
	for _, name := range s.namesIn(s.folder(queue)) {
		files = append(files, filepath.Join(s.folder(queue), name))
	}
	aside := filepath.Join(s.dir, "aside")
	check(t, errors.Join(os.Rename(files[0], aside), os.Truncate(files[1], 100), os.Remove(files[2])))
	s.serve()
	if got := s.drain(); !slices.Equal(got, []string{"small", large("sound")}) {
		t.Errorf("serviced %.20q", got)
	}
	s.hasLogged("no such file")
	s.hasLogged("has 100 bytes and should have 70000")
	check(t, os.Rename(aside, files[0]))
	s.run("job", "release", "1")
	if got := s.drain(); !slices.Equal(got, []string{large("missing")}) {
		t.Errorf("with its file put back, serviced %.20q", got)
	}
}

func TestStoreDamagedUnderARunningServer(t *testing.T) {
	s := newSite(t, t.TempDir())
	s.serve()
	_, first := s.supervisor()
	check(t, s.submit(first, "small"))
	s.kill()
	s.serve() // now the job is in the file, and not only in the journal
	conn, queue := s.supervisor()
	served := s.jobServer()
	check(t, os.Truncate(s.store(), 0))
	if _, err := served.Service(t.Context(), ncp.AnyJobType); codeOf(err) == 0 {
		t.Errorf("service gave %v", err)
	}
	if err := createObject(t, conn, "NEW"); codeOf(err) == 0 {
		t.Errorf("a change gave %v", err)
	}
	s.hasLogged("is damaged")
	check(t, s.server.Process.Signal(os.Interrupt))
	<-s.ended
	output, err := s.command("queue", "list").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "is damaged") || len(s.namesIn(s.folder(queue))) != 1 {
		t.Errorf("the next command gave %v: %s, or took the job's file", err, output)
	}
}

func TestUnreadableRecordStopsTheStartAndChangesNothing(t *testing.T) {
	s := newSite(t, t.TempDir())
	s.serve()
	_, queue := s.supervisor()
	check(t, s.submit(queue, large("kept")))
	s.kill()
	st, err := store.Open(s.store(), 0, slog.New(slog.DiscardHandler))
	check(t, err)
	check(t, st.Update(func(tx *store.Tx) error {
		tx.Put("jobs", store.Key(1), bytes.Repeat([]byte{0xFF}, 40))
		return nil
	}))
	check(t, st.Close())
	before, err := os.ReadFile(s.store())
	check(t, err)
	s.launch()
	s.until("the server has said why it stops", func() bool { return strings.Contains(s.log(), "damaged") })
	<-s.ended
	s.hasLogged(s.store())
	if after, _ := os.ReadFile(s.store()); !bytes.Equal(after, before) || len(s.namesIn(s.folder(queue))) != 1 {
		t.Error("the store has changed, or the job's file is gone")
	}
}
