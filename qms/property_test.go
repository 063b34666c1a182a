package qms

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

var seeds = flag.Uint64("seeds", 8, "how many random runs compare the engine with the model")

func TestTheEngineAgreesWithTheModel(t *testing.T) {
	successes := map[string]int{}
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { newTrial(t, seed).run(600, successes) })
		})
	}
	t.Log(successes)
	var names []string
	for _, name := range []string{"start", "change", "remove", "move", "finish", "abort"} {
		names = append(names, name+" with a file", name+" without a file")
	}
	for _, s := range new(trial).steps() {
		names = append(names, s.name)
	}
	for _, name := range names {
		if len(successes) > 0 && successes[name] == 0 {
			t.Errorf("%s never succeeded, so the runs prove nothing about it", name)
		}
	}
}

// A trial takes the same random steps on the engine and on the model.
type trial struct {
	*fixture
	model    model
	random   *rand.Rand
	stations []*station
	lastID   JobID
	unlinked map[string][]byte // every job file since the last start, whose removal a power cut may undo
}

func newTrial(t *testing.T, seed uint64) *trial {
	r := &trial{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 0))}
	r.historyAge, r.historyBytes = 10_000*time.Hour, 3*large
	r.model = model{queues: [2]*modelQueue{{id: r.q, limit: 250}, {id: r.other, limit: 250}}, budget: 3 * large}
	r.crash()
	r.connectAll()
	return r
}

func (r *trial) connectAll() {
	r.unlinked = map[string][]byte{}
	r.stations = []*station{{who: accounts, host: true, session: r.Host()}}
	for _, who := range []int{alice, alice, bob, olga, printer, printer, plotter, stranger, boss} {
		r.stations = append(r.stations, &station{who: who, session: r.logIn(who)})
	}
}

func oneOf[E any](r *trial, choices ...E) E { return choices[r.random.IntN(len(choices))] }

func (r *trial) oneIn(n int) bool { return r.random.IntN(n) == 0 }

// mostly picks a station that fits, and now and then any station.
func (r *trial) mostly(fits func(*station) bool) *station {
	fitting := slices.DeleteFunc(slices.Clone(r.stations), func(s *station) bool { return !fits(s) })
	if len(fitting) == 0 || r.oneIn(6) {
		return oneOf(r, r.stations...)
	}
	return oneOf(r, fitting...)
}

func (r *trial) terms() terms {
	t := terms{
		target: oneOf(r, anyServer, anyServer, anyServer, anyServer, printer, plotter), form: oneOf[uint16](r, 0, 0, 1, 0x100),
		autoStart: r.oneIn(2), restart: !r.oneIn(3), userHold: r.oneIn(8), operatorHold: r.oneIn(8),
	}
	if r.oneIn(4) {
		t.due = time.Now().UTC().Add(oneOf(r, -time.Minute, time.Minute, 3*time.Minute))
	}
	return t
}

func (r *trial) ticket(t terms) ncp.Ticket {
	ticket := ncp.Ticket{TargetServer: ncp.AnyObject, TargetTime: ncp.AtOnce, Type: t.form}
	if t.target != anyServer {
		ticket.TargetServer = r.ids[t.target]
	}
	if !t.due.IsZero() {
		ticket.TargetTime = ncp.NewTime(t.due)
	}
	for flag, set := range map[ncp.JobFlags]bool{0x08: t.autoStart, 0x10: t.restart, 0x40: t.userHold, 0x80: t.operatorHold} {
		if set {
			ticket.Flags |= flag
		}
	}
	return ticket
}

// stationsTicket adds what stations get away with: a short year and a stray open flag.
func (r *trial) stationsTicket(t terms) ncp.Ticket {
	ticket := r.ticket(t)
	if t.due.Year() >= 2000 && r.oneIn(2) {
		ticket.TargetTime[0] -= 100
	}
	ticket.Flags |= oneOf(r, 0, ncp.JobOpen)
	return ticket
}

type step struct {
	name   string
	weight int
	on     func(*modelJob) bool // which jobs it prefers; nil if it needs none
	take   func(q *modelQueue, j *modelJob, ref Ref) (got, want error)
}

func (r *trial) steps() []step {
	m := &r.model
	every := func(*modelJob) bool { return true }
	open := func(j *modelJob) bool { return j.writer != nil }
	active := func(j *modelJob) bool { return j.servicer != nil }
	controller := func(j *modelJob) *station { return r.mostly(func(s *station) bool { return s.controls(j) }) }
	holder := func(j *modelJob) *station {
		return r.mostly(func(s *station) bool { return s == j.writer || s == j.servicer })
	}
	return []step{
		{"create", 12, nil, r.create},
		{"start", 12, open, func(_ *modelQueue, j *modelJob, ref Ref) (error, error) {
			s := holder(j)
			return s.session.Start(ref), m.start(s, j)
		}},
		{"change", 6, every, func(_ *modelQueue, j *modelJob, ref Ref) (error, error) {
			s, t := controller(j), r.terms()
			ticket := r.stationsTicket(t)
			return s.session.Change(ref, func(old *ncp.Ticket) { *old = ticket }), m.change(s, j, t)
		}},
		{"remove", 2, every, func(q *modelQueue, j *modelJob, ref Ref) (error, error) {
			s := controller(j)
			return s.session.Remove(ref), m.remove(s, q, j)
		}},
		{"reposition", 5, every, func(q *modelQueue, j *modelJob, ref Ref) (error, error) {
			s, position := controller(j), r.random.IntN(len(q.jobs)+3)
			return s.session.Reposition(ref, func(int) int { return position }), m.reposition(s, q, j, position)
		}},
		{"move", 4, every, func(q *modelQueue, j *modelJob, ref Ref) (got, want error) {
			s, to := controller(j), oneOf(r, m.queues[:]...)
			number, got := s.session.Move(ref, to.id)
			if got == nil {
				j.number = number
			}
			return got, m.move(s, q, to, j)
		}},
		{"attach", 8, nil, func(q *modelQueue, _ *modelJob, _ Ref) (error, error) {
			s := r.mostly((*station).isServer)
			if s.host {
				s = r.stations[1]
			}
			return s.session.Attach(q.id), m.attach(s, q)
		}},
		{"detach", 1, nil, func(q *modelQueue, _ *modelJob, _ Ref) (error, error) {
			s := r.mostly((*station).isServer)
			return s.session.Detach(q.id), m.detach(s, q)
		}},
		{"service", 20, nil, r.service},
		{"finish", 5, active, func(q *modelQueue, j *modelJob, ref Ref) (error, error) {
			s := holder(j)
			return s.session.Finish(ref), m.finish(s, q, j)
		}},
		{"abort", 10, active, func(q *modelQueue, j *modelJob, ref Ref) (error, error) {
			s := holder(j)
			return s.session.Abort(ref), m.abort(s, q, j)
		}},
		{"lose", 3, every, func(_ *modelQueue, j *modelJob, _ Ref) (error, error) {
			s := holder(j)
			m.lose(s)
			return s.session.Close(), nil
		}},
		{"configure", 3, nil, r.configure},
		{"reprint", 2, nil, r.reprint},
		{"wait", 3, nil, func(*modelQueue, *modelJob, Ref) (error, error) {
			time.Sleep(oneOf(r, 59*time.Second, time.Minute))
			return nil, nil
		}},
		{"crash", 1, nil, r.powerCut},
	}
}

func (r *trial) run(count int, successes map[string]int) {
	var steps []step
	for _, s := range r.steps() {
		steps = append(steps, slices.Repeat([]step{s}, s.weight)...)
	}
	var taken []string
	defer func() {
		if r.t.Failed() {
			r.t.Logf("after %d steps, the last being %v", len(taken), taken[max(len(taken)-10, 0):])
		}
	}()
	for range count {
		s, q := oneOf(r, steps...), oneOf(r, r.model.queues[0], r.model.queues[0], r.model.queues[1])
		if r.oneIn(30) {
			r.look(q.id)
			r.wantFiles(folderIn(r.dir, q.id), refs(r.queue(q.id).Jobs)...)
		}
		var j *modelJob
		var ref Ref
		if s.on != nil {
			jobs := slices.DeleteFunc(slices.Clone(q.jobs), func(j *modelJob) bool { return !s.on(j) && !r.oneIn(20) })
			if len(jobs) == 0 {
				continue
			}
			j = oneOf(r, jobs...)
			ref = oneOf(r, Ref{ID: j.id}, Ref{Queue: q.id, Number: j.number})
		}
		taken = append(taken, s.name)
		kind := " with a file"
		if j != nil && r.hasNoFile(Ref{ID: j.id}) {
			kind = " without a file"
		}
		got, want := s.take(q, j, ref)
		r.want(got, want)
		if got == nil {
			successes[s.name]++
			successes[s.name+kind]++
		}
		r.compare()
	}
}

// identify notes the ID and number that the engine chose for a new job.
func (r *trial) identify(j *modelJob, id JobID) {
	if id <= r.lastID {
		r.t.Fatalf("tracking ID %d came after %d", id, r.lastID)
	}
	r.lastID, j.id, j.number = id, id, r.track(Ref{ID: id}).Number
}

func (r *trial) create(q *modelQueue, _ *modelJob, _ Ref) (got, want error) {
	s := r.mostly((*station).isUser)
	j := &modelJob{terms: r.terms(), data: content(oneOf(r, 0, 1, 100, 200, 300, maxSmallJob-200, large) + r.random.IntN(2)*r.random.IntN(200))}
	entry, file, got := s.session.Create(q.id, 0, r.stationsTicket(j.terms))
	if got == nil {
		r.identify(j, entry.ID)
		r.ok(errorOf(file.WriteAt(j.data, 0)))
	}
	return got, r.model.create(s, q, j)
}

func (r *trial) service(q *modelQueue, _ *modelJob, _ Ref) (got, want error) {
	s := r.mostly(func(s *station) bool { return s.host || slices.Contains(q.servers, s) })
	form := oneOf[uint16](r, 0xFFFF, 0xFFFF, 0, 1)
	j, want := r.model.service(s, q, form)
	r.want(pollError(s.session.Poll(q.id, Want{Types: []uint16{form}})), want)
	entry, file, got := s.session.Service(q.id, 0, Want{Types: []uint16{form}})
	if got == nil && want == nil {
		if data, err := readAll(file); entry.ID != j.id || !bytes.Equal(data, j.data) {
			r.t.Fatalf("got job %d with %d bytes (%v), want job %d with %d", entry.ID, len(data), err, j.id, len(j.data))
		}
	}
	return got, want
}

func (r *trial) configure(q *modelQueue, _ *modelJob, _ Ref) (got, want error) {
	s := r.mostly((*station).isOperator)
	status, holdNew, limit := oneOf[ncp.QueueFlags](r, 0, 0, 0, 0, 0, 0, 1, 2, 4, 7), r.oneIn(8), oneOf(r, 3, 12, 12, 20)
	got = s.session.Configure(q.id, func(s *Settings) error {
		s.Flags, s.HoldNew, s.Limit = status, holdNew, limit
		return nil
	})
	if !s.isOperator() {
		return got, ncp.ErrNoQueueRights
	}
	q.status, q.holdNew, q.limit = status, holdNew, limit
	return got, nil
}

func (r *trial) reprint(q *modelQueue, _ *modelJob, _ Ref) (got, want error) {
	kept := slices.DeleteFunc(slices.Clone(r.model.history), func(j *modelJob) bool { return !j.kept })
	if len(kept) == 0 {
		return errorOf(r.Track(0)), ncp.ErrNoJob
	}
	old := oneOf(r, kept...)
	j := &modelJob{creator: old.creator, data: old.data, terms: terms{target: anyServer, form: old.form, restart: old.restart}}
	id, got := r.Reprint(r.track(Ref{ID: old.id}).Job, q.id)
	if got == nil {
		r.identify(j, id)
	}
	return got, q.admit(r.stations[0], j)
}

// powerCut is a crash that also damages, at random, whatever was never synced.
func (r *trial) powerCut(*modelQueue, *modelJob, Ref) (got, want error) {
	dir := r.snapshot()
	for path, data := range r.unlinked {
		if r.oneIn(2) {
			r.ok(os.WriteFile(filepath.Join(dir, path), data, 0o600))
		}
	}
	for _, q := range r.model.queues {
		for _, j := range q.jobs {
			path := filepath.Join(folderIn(dir, q.id), fileName(Ref{ID: j.id}))
			switch synced := j.writer == nil && len(j.data) > 64<<10; {
			case synced || r.oneIn(3):
			case j.writer != nil && j.autoStart:
				j.data = j.data[:len(j.data)/2]
				r.ok(os.WriteFile(path, j.data, 0o600))
			case r.oneIn(2):
				r.ok(os.RemoveAll(path))
			default:
				r.ok(os.WriteFile(path, make([]byte, oneOf(r, 0, len(j.data))), 0o600))
			}
		}
	}
	r.restartIn(dir)
	r.model.crash()
	r.connectAll()
	return nil, nil
}

type jobView struct {
	id              JobID
	number          uint16
	position        int
	creator, server ncp.ObjectID
	size            int64
	ticket          ncp.Ticket
}

func (r *trial) objectOf(who int) ncp.ObjectID {
	if who == accounts {
		return r.config.Bindery.Server().ID
	}
	return r.ids[who]
}

func (r *trial) compare() {
	for _, q := range r.model.queues {
		var order []Ref
		numbers := map[uint16]bool{0: true}
		for at, j := range q.jobs {
			want := jobView{j.id, j.number, at + 1, r.objectOf(j.creator), 0, int64(len(j.data)), r.ticket(j.terms)}
			if j.writer != nil {
				want.ticket.Flags |= 0x20
			}
			if j.servicer != nil {
				want.server = r.objectOf(j.servicer.who)
			}
			ref := Ref{ID: j.id}
			e := r.track(ref)
			if got := (jobView{e.ID, e.Number, e.Position, e.Client.Object, e.Server.Object, e.Size(), e.Ticket}); got != want || e.Queue != q.id {
				r.t.Fatalf("in queue %v:\ngot  %v\nwant %v", e.Queue, got, want)
			}
			if numbers[j.number] || j.number > 999 {
				r.t.Fatalf("job number %d is not free", j.number)
			}
			order, numbers[j.number] = append(order, ref), true
			r.unlinked[filepath.Join(folderIn("", q.id), fileName(ref))] = j.data
		}
		actual := r.queue(q.id)
		wantList(r.t, refs(actual.Jobs), order...)
		wantList[any](r.t, []any{actual.Flags, actual.HoldNew, actual.Limit, len(actual.Servers)}, q.status, q.holdNew, q.limit, len(q.servers))
		r.wantFiles(folderIn(r.dir, q.id), slices.DeleteFunc(order, r.hasNoFile)...)
	}
	var order, archived []Ref
	for _, j := range r.model.history {
		ref := Ref{ID: j.id}
		if e := r.track(ref); e.Outcome != j.outcome || e.Kept != j.kept || e.Position != 0 {
			r.t.Fatalf("job %d left as %d, kept %v; want %d, %v", j.id, e.Outcome, e.Kept, j.outcome, j.kept)
		}
		if order = append(order, ref); j.kept && len(j.data) > 64<<10 {
			archived = append(archived, ref)
		}
	}
	wantList(r.t, refs(r.History()), order...)
	r.wantFiles(r.config.HistoryDir, archived...)
}
