package realclients

import (
	"encoding/binary"
	"errors"
	"os/exec"
	"path/filepath"
	"testing"

	"ncpd/internal/lab/dostest"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

// assemble returns testdata/SOURCE.asm as the DOS program NAME.COM.
func (o *office) assemble(source, name string, options ...string) map[string][]byte {
	o.Helper()
	program := filepath.Join(o.TempDir(), name)
	if out, err := exec.Command("nasm", append(options, "-o", program, "testdata/"+source+".asm")...).CombinedOutput(); err != nil {
		o.Fatalf("nasm: %v\n%s", err, out)
	}
	return map[string][]byte{name + ".COM": o.read(program)}
}

func TestTwoMachinesCountExactly(t *testing.T) {
	inOffice(t, 2, func(o *office) {
		o.put("PUBLIC/COUNTER.DBF", make([]byte, 2), helloTime)
		var machines []*dostest.Machine
		for _, shell := range []dostest.Shell{dostest.NETX, dostest.VLM} {
			machines = append(machines, o.boot(dostest.Config{Shell: shell, Files: o.assemble("counter", "COUNTER"), Batch: []string{
				loginSupervisor, mapPublic(shell), "COUNTER >COM1",
			}}))
		}
		for _, m := range machines {
			o.shows(o.wait(m, dostest.BatchEnd), "COUNTED")
		}
		if total := binary.LittleEndian.Uint16(o.read(o.sys("PUBLIC/COUNTER.DBF"))); total != 2000 {
			o.Errorf("the total is %d", total)
		}
	})
}

func TestShellsOwnLockCalls(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		o.put("PUBLIC/COUNTER.DBF", nil, helloTime)
		o.put("PUBLIC/GO", nil, helloTime)
		conn := o.login(client.User("SUPERVISOR"), "SECRET")
		call := func(function uint8, fields string) string {
			reply, err := conn.Call(o.Context(), function, 0, []byte(fields))
			o.check(err)
			return string(reply)
		}
		handle := call(76, "\x00\x06\x03\x16SYS:PUBLIC/COUNTER.DBF")[:6]
		call(26, "\x01"+handle+"\x00\x00\x00\x64\x00\x00\x00\x01\x00\x00")
		call(9, "\x03\x00\x00\x05TAKEN")
		m := o.boot(dostest.Config{Shell: shell, Files: o.assemble("synchro", "SYNCHRO"), Batch: []string{loginSupervisor, mapPublic(shell), "SYNCHRO >COM1"}})
		o.shows(o.wait(m, dostest.BatchEnd),
			"physical=FF timeout=FE logged=00 set=00 released=00 cleared=00",
			"exclusive=FF shared=00 unshared=00 exclusive_set=FF",
			map[dostest.Shell]string{dostest.NETX: "shared_set=00", dostest.VLM: "shared_set=FF"}[shell], // VLM asks for an exclusive one
			"busy_file=FF file=00 file_cleared=00", "seat=00 no_seat=FE signalled=00 tracking=01")
	})
}

func TestEndOfEveryJobFreesFiles(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		const denyAll, endOfJob, everyTask = 0x10, 0xD600, 0xFFFF
		conn := o.login(client.User("SUPERVISOR"), "SECRET")
		open := func() error {
			_, err := conn.Call(o.Context(), 76, 0, []byte("\x00\x06\x01\x14SYS:PUBLIC/HELLO.TXT"))
			return err
		}
		_, network := o.bootDrives(shell)
		o.shows(network.onName(0x3D00|denyAll|readWrite, 0, "HELLO.TXT").outcome("open"), "open")
		if err := open(); !errors.Is(err, ncp.ErrFileInUse) {
			o.Fatalf("another station's open: %v", err)
		}
		network.call(dosRequest{AX: endOfJob, BX: everyTask}, nil)
		o.check(open())
	})
}
