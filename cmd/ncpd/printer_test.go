package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrinterCommands(t *testing.T) {
	s := newSite(t)
	paper := filepath.Join(t.TempDir(), "paper")
	check(t, os.WriteFile(paper, nil, 0o600))
	s.run("queue add RUSH")
	s.says("No printers", "printer list")
	s.run("queue add MATRIX --printers 2 --output", "device:"+paper)
	s.run("user add ALICE --password X")
	s.says("Printer 2, MATRIX: form 5 is mounted.", "printer mount matrix 5 --name Chèques")
	s.run("printer add-queue 2 rush --priority 3")
	s.run("printer add-notice 2 alice --first 1 --next 0")
	s.run("printer add-notice 2")
	s.run("printer grant operator alice")
	for _, line := range []string{
		"the server is not running", "5 Chèques", "as-needed", "MATRIX (priority 1), RUSH (priority 3)", "ALICE, after 1 s\n",
		"job owner, after 30 s and then every 60 s", "SUPERVISOR ALICE",
	} {
		s.says(line, "printer show 2")
	}
	for command, why := range map[string]string{
		"show 0": "ncpd printer list", "show RUSH": "no printer", "eject 2": "ncpd serve", "mode 2 fast": "mounted-only", "stop": "--all",
		"add-queue 2 RUSH --priority 0": "1, which is served first", "remove-notice 2 EVERYONE": "not on the list", "add-notice 2 NOBODY": "no user or group",
		"mount 2 1 --name 1234567890123456": "15 characters", "revoke user ALICE": "not listed",
	} {
		s.fails(why, "printer "+command)
	}

	s.serve()
	s.fails("has no job", "printer abort 2")
	s.fails("one ASCII character", "printer mark 2 ab")
	s.print("RUSH", "first", "second")
	s.says("printer 2 waits until form 0 is mounted", "job show 1")
	s.says("waiting for a form", "printer list")
	s.run("printer mark 2 -")
	s.run("printer eject 2")
	s.run("printer abort 2")
	s.fails("no such copy, page or byte", "printer rewind 2 --page 2")
	s.run("printer rewind 2 --byte 3")
	s.run("printer stop --all")
	s.run("printer mode 2 any")
	s.says("printer 2 is stopped", "job show 2")
	s.run("printer start --all")
	s.comesToSay("finished", "job history")
	s.says("held", "job list")
	if printed, _ := os.ReadFile(paper); !strings.HasPrefix(string(printed), strings.Repeat("-", 80)+"\r\fond") {
		t.Errorf("it printed %q", printed)
	}
	s.run("printer remove-queue 2 MATRIX")
	s.print("MATRIX", "orphan")
	s.says("no printer serves the queue", "job show 3")
}

func TestAccountsMayHaveThePrintServersName(t *testing.T) {
	s := newSite(t)
	s.run("queue add LASER")
	s.says("No print servers", "printserver list")
	s.run("group add NCPD")
	s.run("queue grant LASER operator NCPD")
	s.run("printer revoke user EVERYONE")
	s.run("printserver add NCPD LASER")
	s.fails("not listed", "printer revoke user EVERYONE")
	s.says("LASER", "printserver list")
	s.run("printserver remove NCPD")
}

func TestAQueueOfDigitsIsNotTakenForANumber(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"1", "LASER", "77"} {
		s.run("queue add " + name + " --output dir:" + t.TempDir())
	}
	s.fails("number:1 or queue:1", "printer stop 1")
	s.says("Printer 1, LASER", "printer stop number:1")
	s.says("Printer 0, 1", "printer stop queue:1")
	s.says("Printer 2, 77", "printer stop 77")
	s.says("Printer 1, LASER", "printer start --all")
}
