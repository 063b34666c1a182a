package printing

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"ncpd/bindery"
	"ncpd/internal/printing/convert"
	"ncpd/ncp"
	"ncpd/qms"
)

// chunkSize is small so that a slow output shows its progress, and a removal is seen soon.
const chunkSize = 4096

// A job is a job in service, with what its print record and its queue make of it.
// Its texts are in the stations' code page.
type job struct {
	*qms.Job
	content     *io.SectionReader // fails once the job is removed
	config      *Config
	settings    Settings
	record      ncp.PrintRecord
	serverName  string
	queueName   string
	description string
	title       string // in UTF-8

	copies                               int
	banner, expandTabs, formFeed, notify bool

	from      Position // where it starts, after a rewind
	nonce     uint32   // tells a station this start of the job from any other
	document  int      // the index of the one that is being sent
	language  convert.Language
	progress  progress
	shortfall shortfall
}

// jobOf takes nil for the content of a job that is only described.
func (s *Scheduler) jobOf(entry *qms.Job, content io.ReaderAt, settings Settings) (*job, error) {
	queue, err := s.config.Bindery.As(ncp.Supervisor).Get(entry.Queue)
	return newJob(entry, content, queue, settings, &s.config), err
}

func newJob(entry *qms.Job, content io.ReaderAt, queue bindery.Object, settings Settings, config *Config) *job {
	j := &job{
		Job: entry, content: io.NewSectionReader(content, 0, entry.Size()), config: config, settings: settings,
		serverName: config.Bindery.Server().Name, queueName: queue.Name,
	}
	j.settings.CodePage = cmp.Or(entry.Source.CodePage, settings.CodePage, config.CodePage)
	j.description = string(ncp.BeforeNUL(entry.Description[:]))
	// In other kinds of queue, the client area is the application's own.
	if queue.Type == ncp.TypePrintQueue {
		j.record = entry.PrintRecord()
	}
	j.title = j.show(j.name())
	j.applyFlags()
	return j
}

// applyFlags works out what the record asks and the queue allows. Without a record, nothing is added to a job.
func (j *job) applyFlags() {
	settings, flags := j.settings, j.record.Flags
	if j.record == (ncp.PrintRecord{}) {
		flags = ncp.PrintNoFormFeed
	}
	j.copies = settings.CopiesOf(j.record)
	j.banner = settings.Banner.apply(flags&ncp.PrintBanner != 0)
	j.expandTabs = settings.ExpandTabs.apply(flags&ncp.PrintExpandTabs != 0)
	j.formFeed = settings.FormFeed.apply(flags&ncp.PrintNoFormFeed == 0)
	j.notify = settings.Notify.apply(flags&ncp.PrintNotify != 0)
}

// show returns a station's text as UTF-8 without control characters.
func (j *job) show(dos string) string { return j.config.CodePage.Show(dos) }

// name is what people know the job by.
func (j *job) name() string {
	return cmp.Or(strings.TrimSpace(j.description), j.record.FileName, fmt.Sprintf("Job %d", j.ID))
}

// notice is the message for a job's creator.
func (j *job) notice() string {
	cut := j.config.CodePage.Cut
	ending := " " + cmp.Or(j.shortfall.inBrief, "printed") + " on " + cut(j.queueName, maxMessage/2)
	return withoutControls(cut(j.name(), maxMessage-len(ending)) + ending)
}

// withoutControls keeps a station's text from commanding a printer or a screen.
func withoutControls(dos string) string {
	text := []byte(dos)
	for i, b := range text {
		if b < ' ' || b == 0x7F {
			text[i] = '?'
		}
	}
	return string(text)
}

// read returns a document's bytes in chunks, each of which counts as progress.
func (j *job) read(ctx context.Context, d document) io.Reader {
	content := d.open()
	return readerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := content.Read(p[:min(len(p), chunkSize)])
		j.progress.bytes.Add(int64(n))
		return n, err
	})
}

// feed is read for a printer, which may put the bytes on paper as they come. From
// here on a stall is waited out, since starting again would print pages twice.
func (j *job) feed(ctx context.Context, d document) io.Reader {
	j.progress.feeding.Store(true)
	content := j.read(ctx, d)
	return readerFunc(func(p []byte) (int, error) {
		j.progress.written.Store(j.progress.fed.Load()) // an output reads on only when it has written the rest
		n, err := content.Read(p)
		j.progress.noteFed(n)
		return n, err
	})
}

// measure reads a document through, for protocols that want its size first.
func (j *job) measure(ctx context.Context, d document) (int64, error) {
	j.progress.setMeasuring(true)
	defer j.progress.setMeasuring(false)
	defer j.progress.place.Store(j.progress.place.Load())
	return io.Copy(io.Discard, j.read(ctx, d))
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
