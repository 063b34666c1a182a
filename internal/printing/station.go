package printing

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"ncpd/internal/printing/printers"
	"ncpd/ipx"
	"ncpd/ncp"
)

// The messages to and from SPRINTER, which docs/printers.md describes. Numbers are low byte first.
const (
	beginMessage  = 'B' // serial, token:4
	dataMessage   = 'D' // bytes
	reportMessage = 'R' // serial, trouble, count:4
	reportSize    = 7

	stationChunk = 512  // bytes in a message
	stationRoom  = 2048 // bytes that a station holds unprinted

	noToken = 0 // begins a document that is never resumed

	// dropTimeout is how long an order waits to tell a station that its document is cut off.
	dropTimeout = 5 * time.Second
)

var errNoStation = errors.New("its station is not connected: run SPRINTER there")

// A station is a printer on a DOS machine's port.
type station struct {
	network ipx.Network // 0 for any
	node    ipx.Node
}

func parseStation(rest string) (output, error) {
	const nodeSize = len(ipx.Node{})
	network, node, hasNetwork := strings.Cut(rest, ":")
	if !hasNetwork {
		network, node = "0", rest
	}
	number, networkErr := strconv.ParseUint(network, 16, 32)
	bytes, nodeErr := hex.DecodeString(strings.Repeat("0", max(2*nodeSize-len(node), 0)) + node)
	if networkErr != nil || nodeErr != nil || node == "" || len(bytes) != nodeSize {
		return nil, fmt.Errorf("%q is no station's address: write station:NODE or station:NETWORK:NODE in hexadecimal, as SPRINTER and `ncpd status` show them", rest)
	}
	return station{ipx.Network(number), ipx.Node(bytes)}, nil
}

func (s station) is(a ipx.Addr) bool {
	return a.Node == s.node && (s.network == 0 || a.Network == s.network)
}

// stationOf returns nil unless a queue's output is a station.
func (s *Scheduler) stationOf(home ncp.ObjectID) *station {
	settings, _ := s.settingsOf(home)
	out, _ := parseOutput(settings.Output)
	if st, ok := out.(station); ok {
		return &st
	}
	return nil
}

// A link is a station's connection. It is the output while it lasts.
type link struct {
	conn    net.Conn
	address ipx.Addr
	serial  uint8 // of the last document begun; the turn's

	report  atomic.Pointer[report] // the latest
	changed chan struct{}          // tells the turn of each
}

// A report is how far a station has got.
type report struct {
	serial  uint8
	trouble Trouble
	count   int64 // of the document's bytes that have left the port
	lost    bool
}

func (l *link) note(r report) {
	l.report.Store(&r)
	signal(l.changed)
}

// await waits for a report on the last document begun, with at least that count, and returns the count.
func (l *link) await(ctx context.Context, least int64) (int64, error) {
	for {
		r := l.report.Load()
		switch {
		case r.serial == l.serial && r.count >= least:
			return r.count, nil
		case r.lost:
			return 0, errNoStation
		}
		select {
		case <-l.changed:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

// Admits reports whether a printer's output names a station.
func (s *Scheduler) Admits(p *printers.Printer, address ipx.Addr) bool {
	allowed := s.stationOf(p.Home)
	return allowed != nil && allowed.is(address)
}

// ServeStation makes an admitted station's connection its printer's output, and returns when that ends.
// The connection must keep message boundaries.
func (s *Scheduler) ServeStation(p *printers.Printer, address ipx.Addr, conn net.Conn) {
	l := &link{conn: conn, address: address, changed: make(chan struct{}, 1)}
	l.note(report{})
	s.mu.Lock()
	if former := s.links[p.Home]; former != nil {
		former.conn.Close() // its station has started again
	}
	s.links[p.Home] = l
	s.peek(p.Home).hurry()
	s.mu.Unlock()
	s.mark(p.Home)

	var last report
	for message := make([]byte, reportSize); ; {
		n, err := conn.Read(message)
		if err != nil || n != reportSize || message[0] != reportMessage {
			break
		}
		r := report{serial: message[1], trouble: min(Trouble(message[2]), OutOfPaper), count: int64(binary.LittleEndian.Uint32(message[3:]))}
		l.note(r)
		if r.trouble != last.trouble {
			s.mark(p.Home)
		}
		last = r
	}
	last.lost = true
	l.note(last)
	conn.Close()
	s.mu.Lock()
	if s.links[p.Home] == l {
		delete(s.links, p.Home)
	}
	s.mu.Unlock()
	s.mark(p.Home)
}

// dismissStation ends a printer's link if its output no longer names that station. It needs s.mu.
func (s *Scheduler) dismissStation(p *printers.Printer) {
	if l := s.links[p.Home]; l != nil && !s.Admits(p, l.address) {
		l.conn.Close()
		delete(s.links, p.Home)
	}
}

// send stands in for a station's link while there is none.
func (station) send(context.Context, *job, document) error { return errNoStation }

// begin has the station drop what it has not printed. If the token is that of
// its last document, its report says how much of that has left the port.
func (l *link) begin(ctx context.Context, token uint32) error {
	l.serial = l.serial%math.MaxUint8 + 1
	return l.write(ctx, binary.LittleEndian.AppendUint32([]byte{beginMessage, l.serial}, token))
}

// write sends a message whole or not at all, and gives up when ctx ends.
func (l *link) write(ctx context.Context, message []byte) error {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = l.conn.SetWriteDeadline(time.Now()) // if it fails, so does the write
		close(interrupted)
	})
	_, err := l.conn.Write(message)
	if !stop() {
		<-interrupted
		_ = l.conn.SetWriteDeadline(time.Time{})
	}
	if err != nil {
		return cmp.Or(ctx.Err(), errNoStation)
	}
	return nil
}

// send goes on where the station stopped, even if that was before the server last started.
func (l *link) send(ctx context.Context, j *job, d document) error {
	err := l.feed(ctx, j, d)
	cause := context.Cause(ctx)
	if willResume := errors.Is(cause, context.Canceled) || errors.Is(cause, errStalled); err != nil && !willResume {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
		defer cancel()
		_ = l.begin(ctx, noToken) // a station that does not get it drops the rest at its next document
	}
	return err
}

func (l *link) feed(ctx context.Context, j *job, d document) error {
	if err := l.begin(ctx, j.token()); err != nil {
		return err
	}
	sent, err := l.await(ctx, 0)
	if err != nil {
		return err
	}
	content := j.feed(ctx, d)
	if _, err := io.CopyN(io.Discard, content, sent); err != nil {
		return err
	}
	serial := l.serial
	j.progress.setGauge(func() int64 {
		if r := l.report.Load(); r.serial == serial {
			return r.count
		}
		return 0
	})
	defer j.progress.update() // before the next document is begun
	for message := append([]byte{dataMessage}, make([]byte, stationChunk)...); ; {
		if _, err := l.await(ctx, sent+stationChunk-stationRoom); err != nil {
			return err
		}
		n, err := io.ReadFull(content, message[1:])
		switch sent += int64(n); {
		case err == io.EOF:
			_, err := l.await(ctx, sent)
			return err
		case err != nil && err != io.ErrUnexpectedEOF:
			return err
		case sent > math.MaxUint32:
			return refusal{errors.New("it is over 4 GiB with its copies, which a station cannot count: send fewer at a time")}
		}
		if err := l.write(ctx, message[:1+n]); err != nil {
			return err
		}
	}
}

// token is the same whenever the job's present document would be the same bytes, until the job starts afresh.
func (j *job) token() uint32 {
	if j.ID == 0 {
		return noToken
	}
	return max(crc32.ChecksumIEEE(fmt.Append(nil, j.ID, j.nonce, j.recipe(), j.serverName, j.queueName, j.from, j.document)), 1)
}
