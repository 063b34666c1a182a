package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"ncpd/internal/host/datadir"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

func TestClientPrintConvertsText(t *testing.T) {
	s := newSite(t)
	s.serve()
	s.run("queue add LASER")
	s.run("printserver add PS LASER --password P")
	conn, err := s.login(client.PrintServer("PS"), "P")
	check(t, err)
	queue, err := conn.Queue(t.Context(), client.PrintQueue("LASER"))
	check(t, err)
	check(t, queue.Attach(t.Context()))
	save := func(name, content string) []string {
		path := filepath.Join(t.TempDir(), name)
		check(t, os.WriteFile(path, []byte(content), 0o600))
		return s.asSupervisor(path)
	}

	s.fails("a.txt: line 2 is not UTF-8", "client print LASER", save("a.txt", "a\ncaf\xe9")...)
	s.fails("--encoding windows-1252", "client print LASER", save("a.txt", "caf\xe9")...)
	s.fails("--code-page", "client print LASER", save("a.txt", "д")...)
	for _, c := range []struct {
		name, saved, flags, want string
		formFeed                 bool
	}{
		{"a.TXT", "“cafe\u0301”\n", "", "\"caf\x82\"\r\n", true},
		{"a.txt", "д", "--code-page 866", "\xa4\r\n", true},
		{"notes", "caf\xe9\n", "--encoding windows-1252", "caf\x82\r\n", true},
		{"a.txt", "caf\x82\n", "--raw", "caf\x82\n", false},
		{"a.prn", "café\n", "", "café\n", false},
	} {
		s.run("client print LASER "+c.flags, save(c.name, c.saved)...)
		job, err := queue.Service(t.Context(), ncp.AnyJobType)
		check(t, err)
		got, err := io.ReadAll(job)
		check(t, err)
		check(t, job.Finish(t.Context()))
		if formFeed := job.PrintRecord().Flags&ncp.PrintNoFormFeed == 0; string(got) != c.want || formFeed != c.formFeed {
			t.Errorf("%s %s gives %q, with form feed %v", c.name, c.flags, got, formFeed)
		}
	}
}

func TestADOSAccentIsNamedAsTheCause(t *testing.T) {
	s := newSite(t)
	s.stdin = "caf\x82\r\n"
	s.fails("the password is not UTF-8", "user add ALICE")
	check(t, os.WriteFile(filepath.Join(s.dir, datadir.Settings), []byte("name = 'LAB'\r\n# caf\x82\r\n"), 0o600))
	s.fails("line 2 is not UTF-8, nor UTF-16 with a byte order mark: save the file as UTF-8", "user list")
}

func TestATypedAccentMayFollowItsLetter(t *testing.T) {
	s := newTrusteeSite(t, "café")
	s.says("at SYS:café", "trustee grant SYS:cafe\u0301 alice R")
}
