package printing

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/bindery"
	"ncpd/internal/printing/printers"
	"ncpd/internal/store"
	"ncpd/ncp"
	"ncpd/qms"
)

// An office is a real store and queue engine, with a print server once started.
type office struct {
	t         *testing.T
	dir       string
	store     *store.Store
	config    Config
	folders   *folders
	scheduler *Scheduler
	printers  map[string]output // by output setting, in place of real ones
	stop      func()
}

// folders gives each queue a host folder, and counts the visits.
type folders struct {
	dir    string
	visits atomic.Int64
}

func (f *folders) host(path string) string {
	f.visits.Add(1)
	return filepath.Join(f.dir, notInWord.ReplaceAllString(path, "-"))
}

func (f *folders) CheckFolder(path string) (string, error) { return path, nil }
func (f *folders) OnQueueLook(func(string) bool)           {}
func (f *folders) QueueFolders() []string                  { return nil }
func (f *folders) RemoveFolder(path string) error          { return os.RemoveAll(f.host(path)) }

func (f *folders) OpenFolder(path string) (*os.Root, error) {
	if err := os.MkdirAll(f.host(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenRoot(f.host(path))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %.300q, want %.300q", what, show(got), show(want))
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in %.2000q", part, text)
		}
	}
}

func show(v any) string { return fmt.Sprintf("%+v", v) }

// tool finds a program that the test cannot do without.
func tool(t *testing.T, name string) string {
	t.Helper()
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", name)
	}
	t.Skipf("%s is not installed", name)
	return ""
}

func newOffice(t *testing.T) *office {
	o := &office{t: t, dir: t.TempDir(), printers: map[string]output{}, stop: func() {}}
	o.folders = &folders{dir: o.dir}
	o.config.PollTime, o.config.Tell = 10*time.Minute, func(ncp.ObjectID, string) {}
	o.open()
	t.Cleanup(o.close)
	return o
}

func (o *office) open() {
	var err error
	log := slog.New(slog.DiscardHandler)
	o.config.Log, o.config.ScratchDir = log, filepath.Join(o.dir, "scratch")
	o.store, err = store.Open(filepath.Join(o.dir, "ncpd.db"), time.Second, log)
	check(o.t, err)
	o.config.Bindery, err = bindery.Open(o.store, "OFFICE", 437)
	check(o.t, err)
	o.config.Queues, err = qms.Open(qms.Config{
		Store: o.store, Bindery: o.config.Bindery, Folders: o.folders, Location: time.UTC, Log: log,
		HistoryDir: filepath.Join(o.dir, "history"), HistoryAge: 100 * time.Hour, HistoryBytes: 1 << 30,
	})
	check(o.t, err)
	o.config.Printers, err = printers.Open(o.store, o.config.Bindery, o.config.Queues)
	check(o.t, err)
}

func (o *office) close() {
	o.stop()
	o.config.Queues.Close()
	check(o.t, o.store.Close())
}

func (o *office) start() {
	o.scheduler = New(o.config)
	openReal := o.scheduler.open
	o.scheduler.open = func(s Settings) (output, error) {
		if fake := o.printers[s.Output]; fake != nil {
			return fake, nil
		}
		return openReal(s)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { o.scheduler.Run(ctx) })
	o.stop = func() { cancel(); running.Wait() }
}

func (o *office) host() *qms.Session { return o.config.Queues.Host() }

func (o *office) createQueue(kind ncp.ObjectType, name string, settings Settings) (ncp.ObjectID, error) {
	return o.host().CreateQueue(bindery.Ref{Type: kind, Name: bindery.NameOf(name)}, "SYS:SYSTEM", func(_ bindery.Editor, s *qms.Settings) error {
		s.Printing, s.HasOutput = settings.Encode(), settings.Output != ""
		return nil
	})
}

func (o *office) queue(name string, settings Settings) ncp.ObjectID {
	o.t.Helper()
	id, err := o.createQueue(ncp.TypePrintQueue, name, settings)
	check(o.t, err)
	return id
}

func (o *office) configure(queue ncp.ObjectID, change func(*qms.Settings)) {
	o.t.Helper()
	check(o.t, o.host().Configure(queue, func(s *qms.Settings) error { change(s); return nil }))
}

func (o *office) setOutput(queue ncp.ObjectID, output string) {
	o.configure(queue, func(s *qms.Settings) { s.Printing, s.HasOutput = Settings{Output: output}.Encode(), output != "" })
}

func (o *office) submit(queue ncp.ObjectID, content string, changes ...func(*ncp.Ticket)) qms.JobID {
	o.t.Helper()
	ticket := ncp.NewTicket("Report")
	for _, change := range changes {
		change(&ticket)
	}
	id, err := o.config.Queues.Session(ncp.Supervisor, 1).Submit(queue, 1, ticket, strings.NewReader(content))
	check(o.t, err)
	return id
}

func record(r ncp.PrintRecord) func(*ncp.Ticket) { return func(t *ncp.Ticket) { t.SetPrintRecord(r) } }

func described(text string) func(*ncp.Ticket) {
	return func(t *ncp.Ticket) { t.Description = ncp.NewTicket(text).Description }
}

func (o *office) job(id qms.JobID) qms.Entry {
	o.t.Helper()
	entry, err := o.config.Queues.Track(id)
	check(o.t, err)
	return entry
}

// await waits in real time, for tests with real outputs.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// serve starts an office with one queue.
func serve(t *testing.T, settings Settings) (*office, ncp.ObjectID) {
	check(t, settings.Validate())
	o := newOffice(t)
	queue := o.queue("LASER", settings)
	o.start()
	return o, queue
}

// attempt waits until a job is finished or held, or its queue fails, and returns any reason.
func (o *office) attempt(id qms.JobID) (why string) {
	o.t.Helper()
	await(o.t, "an attempt at the job", func() bool {
		j := o.job(id)
		why = j.Note + o.scheduler.Status(j.Queue).Error
		return j.Outcome != 0 || why != ""
	})
	return why
}

func (o *office) printed(id qms.JobID) {
	o.t.Helper()
	equal(o.t, "reason", o.attempt(id), "")
	equal(o.t, "outcome", o.job(id).Outcome, qms.Finished)
}

// kept checks that a job fails for the reason, and stays to be tried again.
func (o *office) kept(id qms.JobID, why ...string) {
	o.t.Helper()
	contains(o.t, o.attempt(id), why...)
	equal(o.t, "outcome", o.job(id).Outcome, 0)
	equal(o.t, "held", o.job(id).Flags&ncp.JobOperatorHold, 0)
}

// held checks that a job goes on operator hold for the reason.
func (o *office) held(id qms.JobID, why ...string) {
	o.t.Helper()
	contains(o.t, o.attempt(id), why...)
	equal(o.t, "outcome", o.job(id).Outcome, 0)
	equal(o.t, "held", o.job(id).Flags&ncp.JobOperatorHold, ncp.JobOperatorHold)
}

// inFakeTime runs a test in an office whose outputs must be printers.
func inFakeTime(t *testing.T, test func(*testing.T, *office)) {
	synctest.Test(t, func(t *testing.T) { test(t, newOffice(t)) })
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

var errOff = errors.New("the printer is off")

// A printer is an output in memory.
type printer struct {
	mu        sync.Mutex // guards all fields
	perChunk  time.Duration
	fault     error
	jammed    bool // it takes no more bytes
	direct    bool // it prints the bytes as they come
	attempts  []time.Time
	taken     int // bytes, of whole documents or not
	documents []string
}

// printer returns a new printer and the settings of a queue that uses it.
func (o *office) printer() (*printer, Settings) {
	p, name := &printer{}, fmt.Sprintf("device:fake%d", len(o.printers))
	o.printers[name] = p
	return p, Settings{Output: name}
}

func (p *printer) with(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

func (p *printer) pages() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.documents, "|")
}

func (p *printer) tries() []time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.attempts)
}

func (p *printer) bytes() (n int) {
	p.with(func() { n = p.taken })
	return n
}

func (p *printer) send(ctx context.Context, j *job, d document) (err error) {
	p.with(func() { p.attempts, err = append(p.attempts, time.Now()), p.fault })
	if err != nil {
		return err
	}
	var page strings.Builder
	read := j.read
	if p.direct {
		read = j.feed
	}
	for content := read(ctx, d); ; {
		n, err := io.CopyN(&page, content, chunkSize)
		p.with(func() { p.taken += int(n) })
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := p.feed(ctx); err != nil {
			return err
		}
		if n < chunkSize {
			p.with(func() { p.documents = append(p.documents, page.String()) })
			return nil
		}
	}
}

func (p *printer) feed(ctx context.Context) error {
	for {
		var wait time.Duration
		var jammed bool
		if p.with(func() { wait, jammed = p.perChunk, p.jammed }); jammed {
			wait = time.Second
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		if !jammed {
			return nil
		}
	}
}

// everyByte is a job that any change would show in.
func everyByte(times int) string {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	return strings.Repeat(string(all), times)
}

const (
	pclJob        = "\x1bE\x1b&l1Ohello\tworld"
	postScriptJob = "%!PS\n/Courier findfont 10 scalefont setfont 72 720 moveto (hello) show\tshowpage\n"
)
