package realclients

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"ncpd/internal/lab/dostest"
	"ncpd/internal/operate/admin"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

func (o *office) printer(name string) (p admin.PrinterInfo) {
	o.Helper()
	o.check(json.Unmarshal([]byte(o.ncpd("printer", "show", name, "--json")), &p))
	return p
}

// submit sends a job as ALICE.
func (o *office) submit(queue, description string, form uint16, record ncp.PrintRecord, content string) {
	o.Helper()
	conn := o.login(client.User("ALICE"), "WONDER")
	defer conn.Close()
	q, err := conn.Queue(o.Context(), client.PrintQueue(queue))
	o.check(err)
	ticket := ncp.NewTicket(description)
	ticket.Type = form
	ticket.SetPrintRecord(record)
	_, err = q.Submit(o.Context(), ticket, strings.NewReader(content))
	o.check(err)
}

// addPrinters makes printers 0 to 2. Printer 1 writes to the file that is returned, and waits for the form of three jobs.
func (o *office) addPrinters(lastOutput string) (paper string) {
	paper = filepath.Join(o.TempDir(), "paper")
	o.check(os.WriteFile(paper, nil, 0o600))
	o.ncpd("queue", "add", "ARCHIVE", "--output", "dir:"+o.TempDir())
	o.ncpd("queue", "add", "MATRIX", "--output", "device:"+paper)
	o.ncpd("queue", "add", "PLOTTER", "--output", lastOutput)
	o.ncpd("printer", "mount", "1", "3")
	for _, description := range []string{"March", "April", "May"} {
		o.submit("MATRIX", description, 7, ncp.PrintRecord{Copies: 2, FormName: "CHEQUES", Flags: ncp.PrintExpandTabs}, "Pay\t100")
	}
	return paper
}

func (o *office) runPSALL(shell dostest.Shell) string {
	m := o.boot(dostest.Config{Shell: shell, Batch: []string{loginSupervisor, "PSALL SRV"}})
	defer m.Stop()
	_, out, _ := strings.Cut(o.wait(m, "DONE"), "call ")
	return strings.ReplaceAll("call "+out, "\n  =", " =")
}

// varying are the station's own numbers, and how much of a job the pipe has taken.
var varying = regexp.MustCompile(`(ConnNo\(\)|PSGetSktNum\(\)|PSGetConNum\(\)|PjbGetBytDne\(2\)) = [1-9]\d*`)

func TestNOVLIBPrintServerFunctions(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		pipe := filepath.Join(o.TempDir(), "pipe")
		o.check(syscall.Mkfifo(pipe, 0o600))
		plotter, err := os.OpenFile(pipe, os.O_RDWR, 0)
		o.check(err)
		defer plotter.Close()
		paper := o.addPrinters("device:" + pipe)
		o.ncpd("printer", "mount", "2", "4", "--name", "A0 sheets")
		o.ncpd("printer", "mode", "2", "mounted-only")
		o.ncpd("printer", "add-notice", "2", "ALICE", "--first", "1000", "--next", "2000")
		o.submit("PLOTTER", "Ground plan", 4, ncp.PrintRecord{Copies: 3}, strings.Repeat("x", 200_000))
		_, err = io.CopyN(io.Discard, plotter, 250_000)
		o.check(err)

		got := varying.ReplaceAllString(o.runPSALL(shell), "$1 = N")
		gotLines := strings.Split(got, "\n")
		for i, want := range strings.Split(strings.TrimSpace(string(o.read("testdata/psall.txt"))), "\n") {
			if i >= len(gotLines) || gotLines[i] != want {
				o.Fatalf("line %d should be %q, in:\n%s", i+1, want, got)
			}
		}
		if got, want := string(o.read(paper)), "\f"+strings.Repeat("=", 80)+"\r"+strings.Repeat("*", 80)+"\r"; got != want {
			o.Errorf("printer 1 printed %q, want %q", got, want)
		}
		o.shows(o.ncpd("job", "history"), "March", "Ground plan")
		o.shows(o.ncpd("job", "list"), "held ALICE 7 April", "ready ALICE 7 May")
		o.shows(o.printer("1").State, "stopped")
	})
}

func TestNOVLIBPrintServerForTheRecord(t *testing.T) {
	inOffice(t, 1, func(o *office) {
		o.addPrinters("dir:" + o.TempDir())
		o.shows(o.runPSALL(dostest.NETX), "PjbGetDesc(1) = 'March'")
		o.record("novlib-printers")
	})
}

func TestAccounting(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		run := func(program string) string {
			m := o.boot(dostest.Config{Shell: shell, Batch: []string{loginSupervisor, program}})
			defer m.Stop()
			o.freeTaps = append(o.freeTaps, "tap0")
			return o.wait(m, "DONE")
		}
		o.shows(run("NETACC"), "installed=F first=error 192 hold=192", "charge=192", "note=192")

		o.ncpd("accounting", "on")
		o.ncpd("accounting", "grant", "SUPERVISOR")
		o.ncpd("accounting", "set", "ALICE", "--balance", "1000", "--credit-limit=-100")
		o.shows(run("NETACC"), "installed=T first=1000 -100 hold=0 hold past the limit=194 hold to the limit=0 hold on a group=193 hold on nobody=252",
			"charge=0 second=750 -100 charge past the limit=194 third=-101 -100 note=0")
		o.shows(o.ncpd("accounting", "ledger"), "SUPERVISOR ALICE 250 750 Five pages", "851 -101 (past the limit) A book", "ALICE Paper was jammed")

		o.shows(run("NOVACC"), "version=1 on=T balance=-101 limit=-100 new balance=70000 new limit=-300 add=T add another=T delete=T")
		o.shows(o.ncpd("accounting", "show"), "May charge SUPERVISOR PS1 Ledger", "ALICE 70000 -300")
	})
}
