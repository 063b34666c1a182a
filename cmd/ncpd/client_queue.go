package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ncpd/internal/codepage"
	"ncpd/internal/host/hosttext"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

type queueLogin struct {
	queueArg
	loginFlags
	QueueType ncp.ObjectType `default:"3" placeholder:"N" help:"The queue's object type (default: 3)."`
}

// identity returns the flags in the server's code page.
func (l *queueLogin) identity() (id client.JobServer, err error) {
	if id.Server, id.Login, id.Password, err = l.account(); err != nil {
		return id, err
	}
	id.Queue.Type = l.QueueType
	id.Queue.Name, err = l.CodePage.Encode(l.CodePage.Upper(l.Queue))
	return id, err
}

// explain adds the cure to the refusals that a flag can cure.
func (l *queueLogin) explain(err error) error {
	switch {
	case errors.Is(err, ncp.ErrNoSuchObject):
		return fmt.Errorf("%w: check the name, and --login-type or --queue-type", err)
	case errors.Is(err, ncp.ErrNoQueueRights):
		return fmt.Errorf("%w: a supervisor can add %s to the queue; on ncpd, with `ncpd queue grant`", err, l.User)
	}
	return l.explainLogin(err)
}

func (l *queueLogin) withQueue(a *app, f func(*client.Conn, *client.Queue) error) error {
	id, err := l.identity()
	if err != nil {
		return err
	}
	return l.loggedIn(a, func(conn *client.Conn) error {
		queue, err := conn.Queue(a.ctx, id.Queue)
		if err == nil {
			err = f(conn, queue)
		}
		return l.explain(err)
	})
}

type clientPrint struct {
	queueLogin
	Files       []string `arg:"" optional:"" help:"One job each; - or none for standard input."`
	Description string   `empty:"" help:"Instead of the file's name."`
	Copies      uint16   `default:"1" placeholder:"N"`
	Form        uint16   `placeholder:"N" help:"The job's type, or form number."`
	Banner      bool     `help:"Ask for a banner page."`
	Tabs        uint8    `placeholder:"N" help:"Ask for tabs to be expanded, to every Nth column."`
	FormFeed    bool     `help:"Ask for a form feed after each copy."`
	Notify      bool     `help:"Ask for a message to the user's stations when it is printed."`
	Hold        bool     `help:"Add it on user hold."`
	Encoding    string   `xor:"text" placeholder:"NAME" help:"Convert each file to DOS text from this encoding, such as windows-1252 or utf-8. Without it, only .txt files are converted, from UTF-8 or UTF-16."`
	Raw         bool     `xor:"text" help:"Send .txt files as they are too."`
}

func (c *clientPrint) ticket(name string, formFeed bool) ncp.Ticket {
	ticket := ncp.NewTicket(c.CodePage.Label(cmp.Or(c.Description, name)))
	ticket.Type = c.Form
	if c.Hold {
		ticket.Flags |= ncp.JobUserHold
	}
	record := ncp.PrintRecord{
		Copies: c.Copies, TabSize: cmp.Or(c.Tabs, 8), Lines: 66, Columns: 80,
		BannerUser: c.CodePage.Label(strings.ToUpper(c.User)), BannerText: c.CodePage.Label(name), FileName: c.CodePage.Label(name),
	}
	for flag, wanted := range map[ncp.PrintFlags]bool{
		ncp.PrintBanner: c.Banner, ncp.PrintExpandTabs: c.Tabs != 0, ncp.PrintNoFormFeed: !formFeed, ncp.PrintNotify: c.Notify,
	} {
		if wanted {
			record.Flags |= flag
		}
	}
	ticket.SetPrintRecord(record)
	return ticket
}

func (c *clientPrint) Run(a *app) error {
	if c.Copies == 0 {
		return errors.New("a job cannot have 0 copies: give 1 or more")
	}
	if len(c.Files) == 0 {
		c.Files = []string{"-"}
	}
	if c.Raw {
		c.Encoding = hosttext.Raw
	}
	return c.withQueue(a, func(_ *client.Conn, queue *client.Queue) error {
		for _, path := range c.Files {
			if err := c.submit(a, queue, path); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *clientPrint) submit(a *app, queue *client.Queue, path string) error {
	content, name := a.stdin, "stdin"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		content, name = file, filepath.Base(path)
	}
	isText := c.QueueType == ncp.TypePrintQueue && hosttext.IsText(name, c.Encoding)
	if isText {
		var err error
		if content, err = c.convert(content); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	// Without a form feed, a text's last page would stay in the printer.
	number, err := queue.Submit(a.ctx, c.ticket(name, c.FormFeed || isText), content)
	if err != nil {
		return err
	}
	return a.say("Queued %s in %s, as number %d.", name, c.CodePage.Decode(queue.Name), number)
}

func (c *clientPrint) convert(text io.Reader) (io.Reader, error) {
	dos, err := hosttext.ForPrinter(text, c.Encoding, c.CodePage.Page)
	_, misread := errors.AsType[*hosttext.EncodingError](err)
	switch {
	case misread:
		err = fmt.Errorf("%w: name its encoding, as in --encoding windows-1252 or --encoding cp850, or send it as it is with --raw", err)
	case errors.Is(err, hosttext.ErrTooLarge):
		err = fmt.Errorf("%w: split it, or send it as it is with --raw", err)
	case errors.Is(err, codepage.ErrLacks):
		err = fmt.Errorf("%w, and give it as --code-page; or send the file as it is with --raw", err)
	}
	return dos, err
}

type clientJobs struct {
	queueLogin
	jsonFlag
}

type remoteJob struct {
	Position    uint16    `json:"position"`
	Number      uint16    `json:"number"`
	State       string    `json:"state"`
	Owner       string    `json:"owner"`
	Size        int64     `json:"size"`
	Description string    `json:"description"`
	Entered     time.Time `json:"entered"`
}

func (c *clientJobs) Run(a *app) error {
	return c.withQueue(a, func(conn *client.Conn, queue *client.Queue) error {
		numbers, err := queue.Jobs(a.ctx)
		if err != nil {
			return err
		}
		var jobs []remoteJob
		for _, number := range numbers {
			job, jobErr := queue.Job(a.ctx, number)
			size, sizeErr := queue.Size(a.ctx, number)
			if err := cmp.Or(jobErr, sizeErr); errors.Is(err, ncp.ErrNoJob) {
				continue // done since it was listed
			} else if err != nil {
				return err
			}
			jobs = append(jobs, remoteJob{
				job.Position, number, remoteState(job), c.ownerOf(a.ctx, conn, job), size, c.descriptionOf(job), job.Entered.On(time.Now()),
			})
		}
		return listing(a, c.jsonFlag, "No jobs.", row{"POS", "NUMBER", "STATE", "OWNER", "BYTES", "DESCRIPTION"},
			func(j remoteJob) row { return row{j.Position, j.Number, j.State, j.Owner, j.Size, j.Description} })(jobs)
	})
}

func (l *linkFlags) descriptionOf(job ncp.Job) string {
	return l.CodePage.Decode(string(ncp.BeforeNUL(job.Description[:])))
}

// ownerOf gives the ID of an owner who is deleted or hidden.
func (l *linkFlags) ownerOf(ctx context.Context, conn *client.Conn, job ncp.Job) string {
	owner, err := conn.Object(ctx, job.Client.Object)
	if err != nil {
		return job.Client.Object.String()
	}
	return l.CodePage.Decode(owner.Name)
}

func remoteState(job ncp.Job) string {
	switch now := time.Now(); {
	case job.Server.Connection != 0:
		return "active"
	case job.Flags&ncp.JobOpen != 0:
		return "open"
	case job.Flags&(ncp.JobUserHold|ncp.JobOperatorHold) != 0:
		return "held"
	case job.TargetTime.On(now).After(now):
		return "deferred"
	}
	return "ready"
}
