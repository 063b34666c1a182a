package realclients

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"ncpd/internal/lab/dostest"
	"ncpd/ncp"
)

var printerNode = net.HardwareAddr{0x52, 0x54, 0, 0xAB, 0xCD, 0xEF}

const stationOutput = "station:525400ABCDEF"

func (o *office) awaitPrinter(name, state, trouble string) {
	o.Helper()
	o.await(fmt.Sprintf("printer %s to be %s %s", name, state, trouble), func() bool {
		p := o.printer(name)
		return p.State == state && p.Trouble == trouble
	})
}

func (o *office) awaitEmpty(queue string) {
	o.Helper()
	o.await(queue+" to empty", func() bool { return strings.TrimSpace(o.ncpd("job", "list", queue, "--json")) == "[]" })
}

func (o *office) printedOn(m *dostest.Machine) []byte {
	o.Helper()
	printed, err := m.Printed()
	o.check(err)
	return printed
}

// The printer's machine copies and compares files on its own disk all the while.
func TestJobComesOutOfAnotherStationsPort(t *testing.T) {
	for _, shell := range []dostest.Shell{dostest.NETX, dostest.VLM} {
		t.Run(string(shell), func(t *testing.T) {
			inOffice(t, 2, func(o *office) {
				job := everyByte(150_003)
				o.ncpd("queue", "set", "LASER", "--output", stationOutput)
				o.shows(o.printer("0").State, "not connected")
				printer := o.boot(dostest.Config{
					Shell: shell, Node: printerNode, Files: map[string][]byte{"SPRINTER.COM": o.read(o.sys("PUBLIC/SPRINTER.COM")), "A.BIN": job},
					Batch: []string{"SPRINTER 0 >COM1", ":WORK", "COPY /B A.BIN B.BIN >NUL", "FC /B A.BIN B.BIN >COM1", "GOTO WORK"},
				})
				o.shows(o.wait(printer, "no differences"), "LPT1 is printer 0 of server SRV.")
				sender := o.boot(dostest.Config{
					Shell: shell, Files: map[string][]byte{"JOB.PRN": job},
					Batch: []string{"F:LOGIN ALICE /P=WONDER", `F:\PUBLIC\CAPTURE Q=LASER NB NFF NT`, "COPY /B JOB.PRN LPT1", `F:\PUBLIC\ENDCAP`},
				})
				o.wait(sender, dostest.BatchEnd)
				sender.Stop()

				interruptAt := func(size int, interrupt func()) {
					o.await("a part to be printed", func() bool { return len(o.printedOn(printer)) >= size })
					interrupt()
					rounds := strings.Count(o.wait(printer, ""), "no differences")
					o.await("the station to work on", func() bool { return strings.Count(o.wait(printer, ""), "no differences") > rounds+1 })
					if len(o.printedOn(printer)) == len(job) {
						o.Fatal("the job ended before the server did")
					}
					o.serve(o.args)
				}
				interruptAt(20_000, o.stop)
				interruptAt(70_000, func() { o.kill() })
				o.awaitEmpty("LASER")
				if printed := o.printedOn(printer); !bytes.Equal(printed, job) {
					o.Errorf("the port got %d bytes, which are not the job's %d", len(printed), len(job))
				}
				if out := o.wait(printer, ""); strings.Count(out, "Comparing") > strings.Count(out, "no differences")+1 {
					o.Errorf("the station's own work went wrong:\n%s", out)
				}
			})
		})
	}
}

func TestSPRINTERReportsTroubleAndUnloads(t *testing.T) {
	inOffice(t, 1, func(o *office) {
		o.ncpd("queue", "set", "LASER", "--output", "station:1")
		o.ncpd("queue", "add", "MATRIX", "--output", stationOutput)
		files := map[string][]byte{}
		for name, status := range map[string]string{"NOPAPER": "0B8h", "OFFLINE": "00h", "READY": "98h"} {
			maps.Copy(files, o.assemble("paper", name, "-DSTATUS="+status))
		}
		const sprinter, memory = "SPRINTER ", `MEM | FIND "Largest exec" >COM1`
		m := o.boot(dostest.Config{Shell: dostest.VLM, Node: printerNode, Files: files, Batch: []string{
			loginSupervisor, mapPublic(dostest.VLM), `SET TEMP=C:\`, "G:", memory,
			sprinter + "9 >COM1", sprinter + "0 >COM1", sprinter + "1 LPT3 >COM1", sprinter + "1 COM4 >COM1", sprinter + "OTHER 1 >COM1", sprinter + "/U >COM1", memory,
			`C:\NOPAPER`, sprinter + "srv 1 lpt2: >COM1", memory, sprinter + "1 LPT2 >COM1", pause("A"),
			`C:\OFFLINE`, pause("B"), `C:\READY`, pause("C"), sprinter + "/U >COM1", memory, "ECHO END>COM1",
		}})
		o.shows(o.reach("A", m)[0], "has no printer 9", "Printer 0 of SRV is not this machine's", "--output "+stationOutput, "This machine has no LPT3", "This machine has no COM4",
			"No server OTHER answers", "SPRINTER is not loaded.", "LPT2 is printer 1 of server SRV.", "SPRINTER already serves LPT2")
		o.awaitPrinter("1", "idle", "out of paper")
		o.submit("MATRIX", "Labels", 0, ncp.PrintRecord{}, strings.Repeat("x", 5000))
		o.awaitPrinter("1", "printing", "out of paper")
		o.resume("A")
		o.awaitPrinter("1", "printing", "off line")
		if done := o.printer("1").Job.BytesDone; done != 0 {
			o.Errorf("%d bytes count as printed", done)
		}
		o.resume("B")
		o.awaitEmpty("MATRIX")
		o.awaitPrinter("1", "idle", "")
		o.resume("C")
		out := o.wait(m, dostest.BatchEnd)
		o.shows(out, "Printer 1 is unloaded.")
		o.awaitPrinter("1", "not connected", "")

		var free []int
		for _, part := range strings.Split(out, "program size")[1:] {
			var thousands, rest int
			_, err := fmt.Sscanf(part[strings.Index(part, "(")+1:], "%d,%d", &thousands, &rest)
			o.check(err)
			free = append(free, 1000*thousands+rest)
		}
		if o.Logf("free memory: %v", free); len(free) != 4 || free[1] != free[0] || free[3] != free[0] || free[0]-free[2] > 8<<10 {
			o.Errorf("free memory was %v: it should drop by under 8 KiB, and only while SPRINTER is loaded", free)
		}
	})
}

func TestSPRINTERHeedsXOFF(t *testing.T) {
	inOffice(t, 1, func(o *office) {
		o.ncpd("queue", "set", "LASER", "--output", stationOutput)
		m := o.boot(dostest.Config{
			Shell: dostest.NETX, Node: printerNode, Files: map[string][]byte{"SPRINTER.COM": o.read(o.sys("PUBLIC/SPRINTER.COM"))},
			Batch: []string{"MODE COM2:96,N,8,1", "SPRINTER 0 COM2 XON >COM1"},
		})
		o.shows(o.wait(m, dostest.BatchEnd), "COM2 is printer 0")
		job, printed := everyByte(20_001), make([]byte, 20_001)
		o.submit("LASER", "Serial", 0, ncp.PrintRecord{}, string(job))
		read := func(into []byte, wait time.Duration) (int, error) {
			o.check(m.COM2.SetReadDeadline(time.Now().Add(wait)))
			return io.ReadFull(m.COM2, into)
		}
		first, err := read(printed[:1000], patience)
		o.check(err)
		_, err = m.COM2.Write([]byte{0x13})
		o.check(err)
		more, err := read(printed[first:], 5*time.Second)
		if !os.IsTimeout(err) {
			o.Fatalf("after XOFF, %d more bytes came: %v", more, err)
		}
		o.shows(o.printer("0").State, "printing")
		_, err = m.COM2.Write([]byte{0x11})
		o.check(err)
		_, err = read(printed[first+more:], patience)
		if o.check(err); !bytes.Equal(printed, job) {
			o.Error("the port's bytes are not the job's")
		}
		o.awaitEmpty("LASER")
	})
}
