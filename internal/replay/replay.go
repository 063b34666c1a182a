// Package replay plays a recording's requests at a throw-away server, and
// reports each reply that differs from the recorded one.
//
// Packets go in the recording's order: a request is sent where it stands, and
// its reply is awaited where that stands. So stations that wait for each other
// do so again, and nothing waits for the clock.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"time"

	"ncpd/internal/replay/capture"
	"ncpd/internal/replay/stage"
)

// Options say what a recording is played at. The zero value is a fresh server
// with the setup file beside the recording, if there is one.
type Options struct {
	Setup string
	Data  string // a data folder, of which a copy is used
	Log   *slog.Logger

	// tamper stands in for a faulty server, in tests. It may try replies on check.
	tamper func(frame int, live []byte, check func([]byte) []Difference)
}

// A Difference is a field of a reply that is not as recorded. Its JSON is the command line's.
type Difference struct {
	Frame    int    `json:"frame"` // of the recorded reply
	Station  string `json:"station"`
	Call     string `json:"call"`
	Name     string `json:"name"`
	Field    string `json:"field"`
	Recorded string `json:"recorded"`
	Replayed string `json:"replayed"`
}

func (d Difference) String() string {
	return fmt.Sprintf("frame %d, %s: %s: recorded %s, replayed %s", d.Frame, strings.TrimSpace(d.Call+" "+d.Name), d.Field, d.Recorded, d.Replayed)
}

// A Result counts the replies that were compared.
type Result struct {
	Replies, Differing int
	Warnings           []string
}

// Run plays the recording at path, and calls report for each difference.
func Run(ctx context.Context, path string, options Options, report func(Difference) error) (result Result, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return result, fmt.Errorf("%s is not a plain file, and a recording is read twice: save it as one", path)
	}
	// Both readings end at the same place, even if a server is still recording.
	recording := func() io.Reader { return io.NewSectionReader(file, 0, info.Size()) }
	survey := newSurvey()
	warnings, damage := capture.Scan(recording(), func(p *capture.Packet) error { return cmp.Or(ctx.Err(), survey.note(p)) })
	if result.Warnings = warnings; len(survey.servers) == 0 || ctx.Err() != nil {
		return result, fmt.Errorf("%s: %w", path, cmp.Or(damage, errors.New("it holds no NCP request with a reply: `ncpd decode` shows what it holds")))
	}
	if options.Setup == "" {
		if _, err := os.Stat(stage.Beside(path)); !errors.Is(err, fs.ErrNotExist) {
			options.Setup = stage.Beside(path)
		}
	}
	setup, err := stage.Load(options.Setup, options.Data)
	if err != nil {
		return result, err
	}
	plan := survey.plan(setup)
	plan.Setup, plan.Data, plan.Log = setup, options.Data, cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	started := time.Now()
	server, err := stage.Start(ctx, plan.Options)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	p := newPlayer(ctx, plan, server, started)
	p.report, p.tamper = report, options.tamper
	_, err = capture.Scan(recording(), p.play)
	p.result.Warnings = append(warnings, p.warnings(cmp.Or(options.Setup, stage.Beside(path)))...)
	if err == nil && p.result.Replies == 0 {
		err = errors.New("none of its requests could be played: record from before the station attaches")
	}
	if err = cmp.Or(err, damage); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return p.result, err
}
