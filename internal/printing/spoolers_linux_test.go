package printing

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/OpenPrinting/goipp"

	"ncpd/internal/lab/netnstest"
	"ncpd/ncp"
	"ncpd/qms"
)

// These tests run in network namespaces, where every port is theirs.

// spawn runs a server until the test ends, and returns once it listens. Being the
// first process of a PID namespace, it takes its children with it.
func spawn(t *testing.T, network, address string, words ...string) {
	log := filepath.Join(t.TempDir(), "log")
	file, err := os.Create(log)
	check(t, err)
	defer file.Close()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Stdout, cmd.Stderr = file, file
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS}
	check(t, cmd.Start())
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	t.Cleanup(func() {
		if <-ended; t.Failed() {
			t.Logf("%s said:\n%s", words, read(t, log))
		}
	})
	await(t, address, func() bool {
		select {
		case <-ended:
			t.Fatal("the server ended")
		default:
		}
		conn, err := net.Dial(network, address)
		return err == nil && conn.Close() == nil
	})
}

func write(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func (o *office) eventuallyPrinted(id qms.JobID) {
	await(o.t, "the job to print", func() bool { return o.job(id).Outcome == qms.Finished })
}

func awaitFile(t *testing.T, path, want string) {
	t.Helper()
	await(t, path, func() bool { return len(read(t, path)) >= len(want) })
	equal(t, path, read(t, path), want)
}

func TestNetworkPrintersThatAreOff(t *testing.T) {
	if !netnstest.Enter(t) {
		return
	}
	for output, port := range map[string]string{"socket://127.0.0.1": ":9100", "ipp://127.0.0.1": ":631", "lpd://127.0.0.1/lp": ":515"} {
		o, queue := serve(t, Settings{Output: output})
		contains(t, show(o.scheduler.Eject(t.Context(), o.printerOf(queue))), "the printer is not ready: cannot reach the printer: dial")
		o.kept(o.submit(queue, "job"), "cannot reach the printer", port, "refused")
		equal(t, "result", kindOf(result(t, output, "job")), "failure")
	}
}

func TestIPPAgainstCUPS(t *testing.T) {
	ippeveprinter, dbus := tool(t, "ippeveprinter"), tool(t, "dbus-daemon")
	if !netnstest.Enter(t) {
		return
	}
	// With "-r off" it needs no Avahi, but still insists on a bus.
	bus := "unix:abstract=bus"
	spawn(t, "unix", "@bus", dbus, "--session", "--nofork", "--address="+bus)
	t.Setenv("DBUS_SYSTEM_BUS_ADDRESS", bus)
	dir := t.TempDir()
	tray, details := write(t, dir, "tray", ""), write(t, dir, "details", "")
	engine := write(t, dir, "engine", fmt.Sprintf("#!/bin/sh\necho \"$CONTENT_TYPE $IPP_JOB_ORIGINATING_USER_NAME $IPP_JOB_NAME\" >>%s\ncat \"$1\" >>%s\n", details, tray))
	spawn(t, "tcp", "127.0.0.1:631", ippeveprinter, "-v", "-r", "off", "-n", "localhost", "-p", "631",
		"-d", dir, "-K", dir, "-c", engine, "-f", "text/plain,application/postscript", "laser")

	o, queue := serve(t, Settings{Output: "ipp://127.0.0.1"})
	refused := o.submit(queue, pclJob)
	o.held(refused, "document-format")
	o.eventuallyPrinted(o.submit(queue, everyByte(1000), described("Caf\x82")))
	awaitFile(t, tray, everyByte(1000))
	o.eventuallyPrinted(o.submit(queue, ""))
	// It takes one job at a time, and is busy for the next.
	o.eventuallyPrinted(o.submit(queue, postScriptJob, record(ncp.PrintRecord{Copies: 2})))
	awaitFile(t, tray, everyByte(1000)+postScriptJob+postScriptJob)
	equal(t, "details", read(t, details), "text/plain SUPERVISOR Café\n"+strings.Repeat("application/postscript SUPERVISOR Report\n", 2))

	// It speaks every version, but still checks the form of a request in 1.0.
	older := ipp{uri: url.URL{Scheme: "ipp", Host: "127.0.0.1:631", Path: "/ipp/print"}, version: ipp10}
	o.printers["ipp://older"] = older
	o.setOutput(queue, "ipp://older")
	o.eventuallyPrinted(o.submit(queue, "old"))
	awaitFile(t, tray, everyByte(1000)+postScriptJob+postScriptJob+"old")

	contains(t, reason(result(t, "ipps://127.0.0.1", "job")), "not for 127.0.0.1", "localhost")

	o.setOutput(queue, "ipp://127.0.0.1/wrong")
	o.kept(o.submit(queue, "job"), "the printer answered")
}

func TestIPPSWithATrustedCertificate(t *testing.T) {
	if !netnstest.Enter(t) { // for a process that has not yet loaded the trusted certificates
		return
	}
	bodies := make(chan []byte, 2)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		_ = goipp.NewResponse(goipp.DefaultVersion, goipp.StatusOk, 1).Encode(w)
	}))
	defer server.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	t.Setenv("SSL_CERT_FILE", write(t, t.TempDir(), "printer.pem", string(certificate)))
	o, queue := serve(t, Settings{Output: "ipps://" + server.Listener.Addr().String()})
	o.printed(o.submit(queue, "payroll"))
	contains(t, string(<-bodies)+string(<-bodies), "application/octet-stream\x03payroll")
}

func TestLPDAgainstLPRng(t *testing.T) {
	tool(t, "checkpc") // the BSD lpd has none
	lpd, unshare := tool(t, "lpd"), tool(t, "unshare")
	if !netnstest.Enter(t) {
		return
	}
	dir, spool := t.TempDir(), t.TempDir()
	tray := write(t, dir, "tray", "")
	check(t, os.Chmod(spool, 0o700))
	printcap := write(t, dir, "printcap", fmt.Sprintf("laser:sd=%s:lp=%s:sh:mx=0:done_jobs=10\n", spool, tray))
	write(t, dir, "lpd.conf", fmt.Sprintf("printcap_path=%s\nlpd_printcap_path=%[1]s\nlockfile=%s/lock\nuser=1\ngroup=1\n", printcap, dir))
	write(t, dir, "lpd.perms", "DEFAULT ACCEPT\n")
	// The path of its settings is compiled in, so it gets a private view of that folder.
	// It must not see itself as root, or it would try to change to another user.
	spawn(t, "tcp", "127.0.0.1:5515", "sh", "-c",
		`mount --bind "$0" /etc/lprng && exec "$1" --map-user=1 --map-group=1 "$2" -F -p 127.0.0.1%5515 -P off`, dir, unshare, lpd)

	o, queue := serve(t, Settings{Output: "lpd://127.0.0.1:5515/missing"})
	first := o.submit(queue, everyByte(1000), described("Pay\nUetc"))
	o.kept(first, "did not take the queue name missing")
	o.setOutput(queue, "lpd://127.0.0.1:5515/laser")
	o.eventuallyPrinted(first)
	awaitFile(t, tray, everyByte(1000))
	var ticket string // which lpd may be rewriting
	await(t, "lpd's record of the job", func() bool { ticket = read(t, spool, "hfA001"); return strings.Contains(ticket, "\nP=") })
	contains(t, ticket, "\nP=SUPERVISOR\n", "\nJ=Pay_Uetc\n")

	o.printed(o.submit(queue, ""))
	o.printed(o.submit(queue, postScriptJob, record(ncp.PrintRecord{Copies: 3})))
	awaitFile(t, tray, everyByte(1000)+strings.Repeat(postScriptJob, 3))
}
