package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"ncpd/internal/operate/admin"
)

func TestAnEmptyWordIsNotOneLeftOut(t *testing.T) {
	s := newSite(t)
	t.Chdir(t.TempDir())
	s.run("user add ALICE --password x --stations 1234")
	for _, command := range []string{
		"salvage recover", "salvage recover --", "salvage purge --all", "salvage recover SYS:A --to", "restore a.tar.gz --only",
		"quota set SYS: 1M --user", "quota remove SYS: --user", "trustee revoke SYS:PUBLIC EVERYONE", "trustee list --for",
		"job purge --all --queue", "job reprint 1", "job list", "printer stop --all", "printer remove-notice 0", "accounting purge --before",
		"user set ALICE --stations", "user add BOB --password x --group", "user add BOB --password x --home", "file flag SYS:PUBLIC h --owner",
		"dos copy", "user add BOB --password x --data",
	} {
		s.fails("is empty", command, "")
		s.fails("is empty", command, " \r")
	}
	s.fails("--user is empty", "quota remove SYS: --user=")
	s.fails("--stations is empty", "user set ALICE --stations ,")
	s.fails("no list of rights", "trustee mask SYS:PUBLIC ,")
	s.says("00001234", "user show ALICE")
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("the current folder got %v", made)
	}

	s.run("queue add LASER")
	for _, command := range []string{
		"user passwd ALICE --password", "printserver add JET --password", "user set ALICE --full-name", "user set ALICE --equal-to",
		"user set ALICE --managed-by", "group set EVERYONE --managed-by", "queue set LASER --output", "queue set LASER --printers",
		"queue set LASER --paper", "queue set LASER --converter", "queue stop LASER --reason",
	} {
		s.run(command, "")
	}
}

// These commands would use the network, so they are only parsed.
func TestEmptyWordsOfLinksAndPrograms(t *testing.T) {
	for command, refused := range map[string]bool{
		"serve --local-switch-secret": true, "serve --http": true, "client ls -U A -S": true, "client servers --ethernet": true,
		"client ls -U A -P": false, "client work LASER -U A -- lp -t": false,
	} {
		parser := kong.Must(new(commandLine), kong.Vars{"dosbox": "", "udp_ethernet": "", "http": ""})
		if _, err := parse(parser, append(strings.Fields(command), "")); (err != nil) != refused {
			t.Errorf(`%s "": %v`, command, err)
		}
	}
}

func TestTheDataVariable(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(dataVariable, dir+"\r")
	if got, err := new(app).dataDir(); got != dir {
		t.Errorf("the data folder is %q, %v", got, err)
	}
	t.Setenv(dataVariable, "")
	if got, err := new(app).dataDir(); err == nil {
		t.Errorf("an empty variable means %q", got)
	}
	newSite(t).run("user list")
}

func TestWordsMeanWhatTheySay(t *testing.T) {
	s := newSite(t)
	s.run("user add ALICE --password x --max-connections 010 --password-days 09 --min-password 0x10 --full-name", "Alice\r")
	if u := decoded[admin.UserInfo](s, "user show ALICE"); u.MaxConnections != 10 || u.PasswordDays != 9 || u.MinPassword != 16 || u.FullName != "Alice" {
		t.Errorf("the account is %+v", u)
	}
	s.run("accounting on")
	s.says("is -10,", "accounting set ALICE --add=-010")
	for want, commands := range map[string][]string{
		"out of range": {"user set ALICE --grace-logins 256", "user set ALICE --grace-logins=-1", "job remove 18446744073709551617", "accounting set ALICE --add 2147483648"},
		"given twice": {
			"user set ALICE --stations 1 --stations 2", "user set ALICE --disabled --enabled", "job purge --queue A --queue B", "restore a --only SYS:A --only SYS:B",
		},
		"not UTF-8":            {"queue add LASER --output dir:" + t.TempDir() + "/caf\xe9"},
		"cannot have the type": {"queue add LASER --type 0", "queue add LASER --type 65535"},
		"no copy 0":            {"printer rewind 0 --page 1 --copy 0"},
		"both set and cleared": {"file flag SYS:PUBLIC hidden --clear h"},
		"there is no user":     {"accounting ledger ALIVE"},
	} {
		for _, command := range commands {
			s.fails(want, command)
		}
	}
	s.says("no printers", "printer stop --all")
}

func TestNothingActsOnMoreThanWasNamed(t *testing.T) {
	s := newSite(t)
	files, archive := t.TempDir(), filepath.Join(t.TempDir(), "a.tar.gz")
	check(t, os.WriteFile(filepath.Join(files, "A.TXT"), []byte("a"), 0o600))
	s.run("queue add LASER")
	s.serve()
	for range 2 {
		s.run("client put --replace", s.asSupervisor(filepath.Join(files, "A.TXT"), "SYS:PUBLIC")...)
	}
	s.fails("0 copies", "client print LASER --copies 0", s.asSupervisor()...)
	s.fails("its own numbers", "salvage purge --all --number 1")
	s.fails("wildcards", "salvage purge SYS:PUBLIC/*.TXT")
	s.fails("wildcards", "salvage list SYS:PUBLIC/*.TXT")
	s.fails("no erased file", "salvage purge SYS:PUBLIK")
	s.says("A.TXT", "salvage list")

	s.run("backup", archive+"\r")
	s.fails("for a whole server", "restore --only SYS:PUBLIC/A.TXT --replace --volume SYS="+files, archive)
	s.fails("for a whole server", "restore --only SYS: --replace --keep-volume SYS", archive)
	s.fails("no full path", "restore --only :PUBLIC --list", archive)
	s.dir = t.TempDir()
	s.fails("is for --list", "restore --json", archive)
	s.fails("names DATA twice", "restore --volume DATA=a --volume data:=b", archive)
	s.run("restore", archive)
}
