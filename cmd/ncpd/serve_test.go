package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"ncpd/ncp/client"
)

func TestDemo(t *testing.T) {
	newSite(t).says("8. It finished the job, and the queue is empty", "demo")
}

func TestFirstPasswordIsShownOnceAndNumbersAreKept(t *testing.T) {
	s := newSite(t)
	t.Setenv(supervisorPasswordVariable, "")
	first := s.serve("--name", "office")
	check(t, s.stop(syscall.SIGTERM))
	second := s.serve()
	made := regexp.MustCompile(`password is (\w+)`).FindStringSubmatch(first)
	if made == nil || strings.Contains(second, made[1]) {
		t.Fatalf("the first start said %s\nand the second %s", first, second)
	}
	conn, err := s.login(client.User("SUPERVISOR"), made[1])
	check(t, err)
	networks := regexp.MustCompile(`networks=.*`)
	if conn.Server().Name != "OFFICE" || networks.FindString(first) != networks.FindString(second) {
		t.Errorf("the first start said %s\nand the second %s", first, second)
	}
	s.says("OFFICE  "+conn.Server().Addr.String(), "client servers --dosbox", s.address)
}

func TestFirstCommandTakesThePasswordToo(t *testing.T) {
	s := newSite(t)
	s.run("queue add LASER")
	t.Setenv(supervisorPasswordVariable, "IGNORED")
	s.serve()
	_, err := s.login(client.User("SUPERVISOR"), "SECRET")
	check(t, err)
}

func TestMistypedDataFolderIsNotMade(t *testing.T) {
	s := newSite(t)
	s.dir = filepath.Join(s.dir, "typo")
	s.fails("no data folder", "job list")
	s.run("queue add LASER")
	s.says("No jobs", "job list")
}

func TestSettingsFileAndFlags(t *testing.T) {
	s := newSite(t)
	settings := filepath.Join(s.dir, "ncpd.toml")
	check(t, os.WriteFile(settings, []byte("\ntitle = \"X\"\n"), 0o600))
	s.fails("line 2", "serve")
	check(t, os.WriteFile(settings, []byte("name = \"FILE\"\ninternal_network = \"C0DE\"\npcap = \"wire.pcap\"\n"), 0o600))
	s.serve("--name", "FLAG")
	s.says("FLAG  0000C0DE:", "client servers --dosbox", s.address)
	for _, name := range []string{"wire.pcap", "ncpd.db", "ncpd.db-journal", "run/admin.sock"} {
		if info, err := os.Stat(filepath.Join(s.dir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestAccounts(t *testing.T) {
	s := newSite(t)
	s.stdin = "\uFEFFwonder\r\n"
	s.says("Added user ALICE.", "user add alice")
	s.stdin = "wonder \r\n"
	s.fails("a space at one end", "user add BOB")
	s.fails("already a user", "user add ALICE --password X")
	s.fails("cannot name a user", "user add A*B --password X")
	s.run("queue add LASER")
	s.serve()
	_, err := s.login(client.User("ALICE"), "WONDER")
	check(t, err)
	s.run("user passwd alice --password", "")
	_, err = s.login(client.User("ALICE"), "")
	check(t, err)
	s.fails("no user", "user passwd BOB --password X")

	s.fails("no queue", "printserver add JET MATRIX")
	password := regexp.MustCompile(`password is (\w+)`)
	old := password.FindStringSubmatch(s.run("printserver add jet laser"))[1]
	current := password.FindStringSubmatch(s.run("printserver reset-password jet"))[1]
	if _, err := s.login(client.PrintServer("JET"), old); err == nil {
		t.Error("the old password still works")
	}
	check(t, s.queueOf(client.PrintServer("JET"), current).Attach(t.Context()))
	s.says("LASER", "printserver list")
	s.run("printserver remove JET")
	s.says("No print servers", "printserver list")
}
