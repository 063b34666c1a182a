package realclients

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ncpd/internal/lab/dostest"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

var (
	asSupervisor = []string{"-S", "SRV", "-U", "SUPERVISOR", "-P", "SECRET"}
	asAlice      = []string{"-S", "SRV", "-U", "ALICE", "-P", "WONDER"}
)

// ncpfs returns the command for one of ncpfs's tools, which runs in the data folder.
func (o *office) ncpfs(tool string, login []string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(o.Context(), patience)
	o.Cleanup(cancel)
	run, err := filepath.Abs(filepath.Join(dostest.Clients(o), "ncpfs", "run"))
	o.check(err)
	cmd := exec.CommandContext(ctx, run, slices.Concat([]string{tool}, login, args)...)
	cmd.Dir = o.data
	cmd.Env = append(os.Environ(), "IPXSHIM_IF="+stationEnd, "IPXSHIM_NET="+vethNetwork, "IPXSHIM_STATE="+filepath.Join(o.data, "ipx"))
	// Without a terminal, the tools read passwords from standard input.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// output runs an ncpfs tool, whose exit status says nothing about its success.
func (o *office) output(cmd *exec.Cmd) string {
	o.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || !cmd.ProcessState.Exited() {
		o.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func TestNcpfsPrints(t *testing.T) {
	inOffice(t, 0, func(o *office) {
		report := everyByte(3001)
		o.check(os.WriteFile(filepath.Join(o.data, "report"), report, 0o600))
		for _, description := range []string{"mistake", "wanted"} {
			o.output(o.ncpfs("nprint", asAlice, "-q", "LASER", "-d", description, "-N", "report"))
		}
		o.shows(o.output(o.ncpfs("pqlist", asAlice)), "LASER")
		jobs := o.output(o.ncpfs("pqstat", asAlice, "LASER"))
		o.shows(jobs, "1 ALICE mistake Ready 0 00000100 2 ALICE wanted Ready 0 00000200")

		o.output(o.ncpfs("pqrm", asAlice, "LASER", "100"))
		o.shows(o.output(o.ncpfs("pqstat", asAlice, "LASER")), "1 ALICE wanted Ready")

		server := o.ncpfs("pserver", []string{"-S", "SRV", "-U", "PS1", "-n"}, "-q", "LASER", "-c", "cat >>got", "-t", "1", "-d")
		o.check(server.Start())
		o.await("pserver to finish the job", func() bool { return !strings.Contains(o.ncpd("job", "list"), "wanted") })
		o.check(server.Process.Signal(syscall.SIGTERM))
		o.check(server.Wait())
		o.record("ncpfs")
		if got := o.read(filepath.Join(o.data, "got")); !bytes.Equal(got, report) {
			o.Errorf("pserver got %d bytes that differ from the %d sent", len(got), len(report))
		}
		o.shows(o.ncpd("job", "show", "1"), "removed")
		o.shows(o.ncpd("job", "show", "2"), "finished")
	})
}

func TestNcpfsPrintsAndServicesJobsInARow(t *testing.T) {
	inOffice(t, 0, func(o *office) {
		var want []byte
		server := o.ncpfs("pserver", []string{"-S", "SRV", "-U", "PS1", "-n"}, "-q", "LASER", "-c", "cat >>got", "-t", "0", "-d")
		o.check(server.Start())
		for range 30 {
			report := everyByte(len(want)%5000 + 1)
			want = append(want, report...)
			o.check(os.WriteFile(filepath.Join(o.data, "report"), report, 0o600))
			o.output(o.ncpfs("nprint", asAlice, "-q", "LASER", "-d", "waiting", "-N", "report"))
		}
		o.await("pserver to finish the jobs", func() bool { return !strings.Contains(o.ncpd("job", "list"), "waiting") })
		o.check(server.Process.Signal(syscall.SIGTERM))
		o.check(server.Wait())
		if got := o.read(filepath.Join(o.data, "got")); !bytes.Equal(got, want) {
			o.Errorf("pserver got %d bytes that differ from the %d sent", len(got), len(want))
		}
	})
}

func TestNcpfsChangesPasswords(t *testing.T) {
	inOffice(t, 0, func(o *office) {
		for _, c := range []struct {
			who          []string
			typed, works string
		}{
			{[]string{"-U", "ALICE"}, "WONDER\nLAND\nLAND\n", "LAND"},
			{[]string{"-U", "ALICE"}, "WRONG\nOTHER\nOTHER\n", "LAND"},
			{[]string{"-U", "SUPERVISOR", "-O", "ALICE"}, "SECRET\nRABBIT\nRABBIT\n", "RABBIT"},
		} {
			nwpasswd := o.ncpfs("nwpasswd", c.who, "-S", "SRV")
			nwpasswd.Stdin = strings.NewReader(c.typed)
			o.Log(o.output(nwpasswd))
			o.check(o.login(client.User("ALICE"), c.works).Close())
		}
	})
}

func TestNcpfsLooksAround(t *testing.T) {
	inOffice(t, 0, func(o *office) {
		o.shows(o.output(o.ncpfs("slist", nil)), "SRV C0DE0001 000000000001")
		o.shows(o.output(o.ncpfs("nwbols", asSupervisor)), "SUPERVISOR 00000001 0001", "EVERYONE", "ALICE", "LASER", "PS1")
		o.shows(o.output(o.ncpfs("nwuserlist", asAlice)), "1: ALICE")
		o.shows(o.output(o.ncpfs("nwfsinfo", asAlice, "-i")), "Version 3.12", "Max. Connections 1000")
	})
}

func TestNcpfsListsAStationOverIPThatIsNotLoggedIn(t *testing.T) {
	inOffice(t, 0, func(o *office) {
		socket, err := net.Dial("udp", ncpIP)
		o.check(err)
		defer socket.Close()
		o.check(socket.SetDeadline(time.Now().Add(patience)))
		_, err = socket.Write(append(ncp.AppendHeader(nil, ncp.CreateConnection, 0, 0xFFFF, 1), 0))
		o.check(err)
		_, err = socket.Read(make([]byte, ncp.ReplyHeaderSize))
		o.check(err)
		o.shows(o.output(o.ncpfs("nwuserlist", asAlice, "-a")), "1: NOT-LOGGED-IN 127.0.0.1/0", "2: ALICE 000000E2:")
	})
}

func TestMessageReachesTheScreen(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		m := o.boot(dostest.Config{Shell: shell, Batch: []string{"NET LOGIN ALICE WONDER >COM1"}})
		o.wait(m, dostest.BatchEnd)
		o.shows(o.output(o.ncpfs("nsend", asSupervisor, "ALICE", "Lunch is ready")), "Message sent to SRV/ALICE")
		o.await("the message", func() bool {
			screen, err := m.Screen()
			o.check(err)
			return strings.Contains(screen, "Lunch is ready")
		})
	})
}

func TestNcpfsLibrary(t *testing.T) {
	inOffice(t, 0, func(o *office) {
		o.put("PUBLIC/STOCK.DBF", nil, helloTime)
		o.shows(o.output(o.ncpfs("libcalls", asSupervisor)),
			"set=0 name=0953544F434B2E444246 attributes=22000000 date=422C limit=FFFFFF7F",
			"open=0 lock=0 beside=0 within=89FE brief=1 clear=897E",
			"held=1 waited=0 completion=0 again=89FF")
	})
}
