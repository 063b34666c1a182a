package realclients

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ncpd/internal/lab/dostest"
)

// bootAgain starts the same machine each time, and runs a batch in SYS:PUBLIC.
func (o *office) bootAgain(shell dostest.Shell, login string, batch ...string) *dostest.Machine {
	o.freeTaps = []string{"tap0"}
	return o.boot(dostest.Config{Shell: shell, Node: net.HardwareAddr{2, 0, 0, 0, 0, 1}, Batch: append([]string{login, mapPublic(shell), "G:"}, batch...)})
}

func TestNOVLIBUndoes(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		o.put("PUBLIC/T.DAT", []byte("0123456789"), helloTime)
		o.put("PUBLIC/BIG.DAT", make([]byte, 30_000), helloTime)
		o.ncpd("file", "flag", "SYS:PUBLIC/T.DAT", "T", "S")
		o.ncpd("trustee", "grant", "SYS:PUBLIC", "ALICE", "RWCEMF")
		m := o.bootAgain(shell, loginSupervisor, "NOVTTS")
		o.shows(o.wait(m, "DONE"),
			"level=1 available=T begin=T again=F code=255 abort=T undone=0123456789 abort of none=F cut=012 uncut=0123456789",
			"end=T written=T kept=0ABC456789 program=0 new program=3 new station=2",
			"enabled=T after disabling=F after enabling=T open=0 peak=1",
			"purgeable=3 purge=T purgeable then=0", "no limit=-255 limit=T new limit=5 left=5")
		m.Stop()
		m = o.bootAgain(shell, "NET LOGIN ALICE WONDER", "TYPE T.DAT >COM1", "COPY HELLO.TXT MINE.TXT", "DIR MINE.TXT >COM1",
			"COMMAND /F /C COPY BIG.DAT MORE.DAT >COM1", "DEL MINE.TXT")
		o.shows(o.wait(m, dostest.BatchEnd), "0ABC456789", "16,384 bytes free", "0 file(s) copied")
		o.ncpd("salvage", "recover", "SYS:PUBLIC/MINE.TXT")
		o.shows(string(o.read(o.sys("PUBLIC/MINE.TXT"))), hello)
	})
}

// auditBank checks BANK.PRG's tables against each other and their indexes, and returns the number of moves.
func (o *office) auditBank() int {
	o.Helper()
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		o.check(err)
		return n
	}
	moves, moved := o.readDBF("PUBLIC/MOVES.DBF"), 0
	for _, move := range moves {
		moved += number(move.fields["AMT"])
	}
	for table, want := range map[string]int{"GIRO": 20_000 - moved, "SAVE": 20_000 + moved} {
		var keys []ntxEntry
		total := 0
		for i, account := range o.readDBF("PUBLIC/" + table + ".DBF") {
			balance := number(account.fields["BAL"])
			total, keys = total+balance, append(keys, ntxEntry{fmt.Sprintf("%10d", balance+1_000_000), i + 1})
		}
		index := o.readNTX("PUBLIC/" + table + ".NTX")
		if total != want || len(index) != len(keys) || slices.ContainsFunc(keys, func(key ntxEntry) bool { return !slices.Contains(index, key) }) {
			o.Fatalf("%s holds %d, want %d; its index is %v, want %v", table, total, want, index, keys)
		}
	}
	return len(moves)
}

// TestBankKeepsItsTotal kills the server or the station NCPD_KILLS times under each shell.
func TestBankKeepsItsTotal(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("NCPD_KILLS"), "4"))
	if err != nil {
		t.Fatal(err)
	}
	forEachShell(t, func(o *office, shell dostest.Shell) {
		boot := func(program, marker string) *dostest.Machine {
			m := o.bootAgain(shell, loginSupervisor, program)
			o.wait(m, marker)
			return m
		}
		boot("BANK INIT", "DONE").Stop()
		o.ncpd("file", "flag", "SYS:PUBLIC/*.DBF", "transactional")
		o.ncpd("file", "flag", "SYS:PUBLIC/*.NTX", "transactional")
		archive, moves := filepath.Join(o.TempDir(), "bank.tar.gz"), 0
		for round := range kills {
			m := boot("BANK MOVE", "moving")
			restored := &office{T: o.T, data: o.TempDir()}
			o.ncpd("backup", archive)
			time.Sleep(rand.N(100 * time.Millisecond))
			if round%2 == 0 {
				o.kill()
				m.Stop()
				o.serve(o.args)
			} else {
				m.Stop()
				o.clearStations()
			}
			restored.ncpd("restore", archive)
			backedUp, now := restored.auditBank(), o.auditBank()
			if backedUp <= moves || now < backedUp {
				o.Fatalf("there were %d moves, then %d in the backup, and now %d", moves, backedUp, now)
			}
			moves = now
		}
		o.Logf("%d moves, %d kills", moves, kills)
	})
}

// clearStations spares the watchdog's minutes.
func (o *office) clearStations() {
	for line := range strings.Lines(o.ncpd("station", "list")) {
		if strings.Contains(line, "SUPERVISOR") {
			o.ncpd("station", "clear", strings.Fields(line)[0])
		}
	}
	o.await("the transaction to be undone", func() bool { return !strings.Contains(o.ncpd("status"), "Open transactions") })
}
