package faults

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ncpd/ncp"
	"ncpd/ncp/client"
)

var (
	bankKills = flag.Int("bank.kills", 200, "how often the bank's server or stations are killed")
	powerCuts = flag.Bool("bank.power", false, "keep the bank on a disk image, and go on from a copy of it after each kill; needs root")
)

const (
	tellers  = 3
	accounts = 700 // so that a file has several blocks
)

// A bank has two files of balances that add up to 0, and a file that grows by each amount that is moved.
type bank struct {
	*site
	written atomic.Int64 // moves that the server has reported as on disk
}

func (b *bank) open(conn *client.Conn, name string) []byte {
	reply, err := call(b, conn, 76, 0, 0, 0, 3, "SYS:"+name)
	check(b, err)
	return reply[:6]
}

// A teller stops at its first error.
type teller struct {
	*bank
	conn *client.Conn
	err  error
}

func (t *teller) call(function, subfunction uint8, fields ...any) (reply []byte) {
	if t.err == nil {
		reply, t.err = call(t, t.conn, function, subfunction, fields...)
	}
	return append(reply, make([]byte, 8)...)
}

func (t *teller) write(file []byte, at uint32, value int32) {
	t.call(73, 0, 0, file, at, uint16(4), uint32(value))
}

// lock waits for up to a minute.
func (t *teller) lock(file []byte, at uint32) { t.call(26, 0, 1, file, at, uint32(4), uint16(1000)) }

// post gives its lock up at once: the server must keep it until the transaction ends.
func (t *teller) post(file []byte, amount int32) {
	at := uint32(rand.N(3)*(accounts-1)/2) * 4
	t.lock(file, at)
	t.write(file, at, int32(binary.BigEndian.Uint32(t.call(72, 0, 0, file, at, uint16(4))[2:]))+amount)
	t.call(30, 0, 0, file, at, uint32(4))
}

func (t *teller) work(giro, savings, moves []byte) {
	for t.err == nil {
		amount := 1 + rand.N[int32](100)
		t.call(34, 1)
		t.post(giro, -amount)
		t.post(savings, amount)
		t.lock(moves, 1<<30)
		t.write(moves, binary.BigEndian.Uint32(t.call(71, 0, 0, moves)), amount)
		t.call(30, 0, 0, moves, uint32(1<<30), uint32(4))
		if amount%5 == 0 {
			t.call(34, 3)
		} else if t.call(34, 4, t.call(34, 2)[:4]); t.err == nil {
			t.written.Add(1)
		}
	}
}

// audit checks the files of a data folder.
func (b *bank) audit(dir string, leastMoves int64) {
	b.Helper()
	sum := func(name string) (total, count int64) {
		data, err := os.ReadFile(filepath.Join(dir, "SYS", name))
		check(b, err)
		for ; len(data) > 0; data, count = data[4:], count+1 {
			total += int64(int32(binary.BigEndian.Uint32(data)))
		}
		return total, count
	}
	giro, _ := sum("GIRO.DAT")
	savings, _ := sum("SAVINGS.DAT")
	if moved, moves := sum("MOVES.DAT"); giro != -moved || savings != moved || moves < leastMoves {
		b.Fatalf("%s has %d and %d, after %d moves of %d in all; %d moves were reported as written", dir, giro, savings, moves, moved, leastMoves)
	}
}

func (b *bank) backUpAndAudit() {
	archive, restored, least := filepath.Join(b.scratch, "bank.tar.gz"), b.TempDir(), b.written.Load()
	b.run("backup", archive, "--quiet")
	b.run("--data", restored, "restore", archive, "--quiet")
	b.audit(restored, least)
}

func (b *bank) shell(words ...string) {
	if output, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		b.Fatalf("%q: %v: %s", words, err, output)
	}
}

// cutPower goes on from what has reached the disk.
func (b *bank) cutPower(image, mount string) {
	b.shell("cp", "--sparse=always", image, image+".copy")
	b.shell("umount", mount)
	check(b, os.Rename(image+".copy", image))
	b.shell("mount", "-o", "loop", image, mount)
}

func TestTransactionsKeepTheTotal(t *testing.T) {
	image, mount := filepath.Join(t.TempDir(), "disk"), t.TempDir()
	b := &bank{site: &site{T: t, dir: filepath.Join(mount, "data"), scratch: t.TempDir()}}
	if *powerCuts {
		b.shell("mkfs.ext4", "-q", "-E", "lazy_itable_init=0,lazy_journal_init=0", image, "200M")
		b.shell("mount", "-o", "loop", image, mount)
		t.Cleanup(func() { b.shell("umount", mount) })
	}
	b.site = newSite(t, b.dir)
	for name, size := range map[string]int{"GIRO.DAT": 4 * accounts, "SAVINGS.DAT": 4 * accounts, "MOVES.DAT": 0} {
		check(t, os.WriteFile(filepath.Join(b.dir, "SYS", name), make([]byte, size), 0o644))
	}
	b.run("file", "flag", "SYS:*.DAT", "shareable", "transactional")
	b.shell("sync", "-f", b.dir)
	b.serve()
	for round := range *bankKills {
		var working sync.WaitGroup
		var conns []*client.Conn
		before := b.written.Load()
		for range tellers {
			conn, _ := b.supervisor()
			giro, savings, moves, teller := b.open(conn, "GIRO.DAT"), b.open(conn, "SAVINGS.DAT"), b.open(conn, "MOVES.DAT"), &teller{bank: b, conn: conn}
			conns = append(conns, conn)
			working.Go(func() {
				if teller.work(giro, savings, moves); codeOf(teller.err) != 0 && round%2 == 0 {
					t.Errorf("a teller was refused: %v", teller.err)
				}
			})
		}
		b.until("money moves", func() bool { return b.written.Load() > before })
		if time.Sleep(rand.N(10 * time.Millisecond)); round%10 == 0 {
			b.backUpAndAudit()
		}
		if round%2 == 0 {
			if b.kill(); *powerCuts {
				b.cutPower(image, mount)
			}
			working.Wait()
			b.serve()
		} else {
			b.loseStations(conns)
			working.Wait()
		}
		b.audit(b.dir, b.written.Load())
		if strings.Contains(b.log(), "level=ERROR") {
			t.Fatal(b.log())
		}
	}
}

// loseStations switches the stations off, and spares the watchdog's minutes.
func (b *bank) loseStations(conns []*client.Conn) {
	for _, hangUp := range b.hangUps {
		hangUp()
	}
	operator, _ := b.supervisor()
	for _, conn := range conns {
		_, err := call(b, operator, 23, 210, conn.Number())
		if codeOf(err) != ncp.ErrBadStation {
			check(b, err)
		}
	}
	check(b, operator.Close())
	b.until("all is undone", func() bool {
		return strings.Contains(b.run("status", "--json"), fmt.Sprintf("%q: 0", "open_transactions"))
	})
}
