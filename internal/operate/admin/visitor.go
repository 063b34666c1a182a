package admin

import (
	"context"
	"errors"
	"net/netip"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/internal/account/password"
	"ncpd/internal/printing"
	"ncpd/ncp"
	"ncpd/qms"
)

// ErrForbidden refuses what a visitor has no right to.
var ErrForbidden = errors.New("you have no right to that: ask a supervisor")

// A Visitor is a user at the console, for one request. As a Target it serves
// supervisors alone; its methods serve anyone, within their rights.
type Visitor struct {
	Name       string
	Supervisor bool

	admin *Admin
	user  bindery.Object
	from  netip.Addr
}

func (a *Admin) attempt(ref bindery.Ref, proof bindery.Proof, from netip.Addr) account.Attempt {
	attempt, host := account.Attempt{Ref: ref, Proof: proof, Origin: from, Fleeting: true}, from.As16()
	copy(attempt.Place[:], host[12:]) // as for NCP over IP
	return attempt
}

// typed is the proof of a typed password. If it fits, its hash is kept in the pass.
func (a *Admin) typed(text string, pass *Pass) bindery.Proof {
	dos, err := a.CodePage.Encode(text)
	return func(id ncp.ObjectID, hash password.Hash) bool {
		fits := err == nil && len(dos) <= password.MaxLength && bindery.ClearText(dos)(id, hash)
		if fits {
			pass.hash = hash
		}
		return fits
	}
}

// ErrWrongPassword does not tell whether the name is an account's.
var ErrWrongPassword = errors.New("the name or the password is wrong")

var refusals = map[ncp.Code]string{
	ncp.ErrLockedOut:             "the account is locked after too many wrong passwords: wait, or have a supervisor unlock it",
	ncp.ErrAccountDisabled:       "the account is disabled or has expired: ask a supervisor",
	ncp.ErrPasswordExpired:       "the password has expired: ask a supervisor for a new one",
	ncp.ErrTooManyLogins:         "the account is logged in on as many stations as it may be: log out of one",
	ncp.ErrLoginTime:             "the account may not log in at this hour",
	ncp.ErrLoginStation:          "the account may not log in from this machine",
	ncp.ErrLoginsDisabled:        "logins are disabled: try again later",
	ncp.ErrNoPropertyWriteRights: "this account may not change its password: ask a supervisor",
	ncp.ErrPasswordTooShort:      "the new password is shorter than this account allows: choose a longer one",
	ncp.ErrPasswordNotUnique:     "this account has had that password before: choose another",
}

func explainRefusal(ctx context.Context, err error) error {
	code, _ := errors.AsType[ncp.Code](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("too many others are trying this account's password: try again in a minute")
	case code == ncp.ErrFailure || code == ncp.ErrNoSuchObject:
		return ErrWrongPassword
	case refusals[code] != "":
		return errors.New(refusals[code])
	}
	return err
}

// SignIn checks a user's password and account as for a station's login.
func (a *Admin) SignIn(ctx context.Context, name, secret string, from netip.Addr) (pass Pass, err error) {
	o, unknown := users.find(a, name)
	pass.generation = a.Passes.generation(o.ID) // first, so that a change during the check ends the pass
	report := a.Server.Report()
	logins := func(id ncp.ObjectID) (count int) {
		for _, c := range report.Connections {
			if c.User == id {
				count++
			}
		}
		return count
	}
	switch {
	case unknown != nil:
		o, err = bindery.Object{}, ncp.ErrNoSuchObject // its name is not logged: it may be a password in the wrong field
	case report.LoginsDisabled && !a.Bindery.As(o.ID).IsConsoleOperator():
		err = ncp.ErrLoginsDisabled
	default:
		err = a.Gate.LogIn(ctx, a.attempt(o.Ref(), a.typed(secret, &pass), from), logins, func(o bindery.Object) { pass.User = o.ID })
	}
	if pass.Grace = errors.Is(err, ncp.ErrGraceLogin); err != nil && !pass.Grace {
		err = explainRefusal(ctx, err)
		a.Log.Warn("login refused", "name", a.CodePage.Decode(o.Name), "via", viaConsole, "from", from.String(), "reason", err)
		return Pass{}, err
	}
	a.Log.Info("logged in", "name", a.CodePage.Decode(o.Name), "via", viaConsole, "from", from.String())
	return pass, nil
}

// Admit returns a pass's user with the rights of this moment. It returns nil if
// the account has since been removed, disabled or given another password, or has expired.
func (a *Admin) Admit(pass Pass, from netip.Addr) *Visitor {
	o, err := a.view().Get(pass.User)
	if err != nil {
		return nil
	}
	hash, usable := standing(a.view(), o.ID, a.now())
	if !usable || hash != pass.hash || a.Passes.generation(o.ID) != pass.generation {
		return nil
	}
	return &Visitor{Name: a.CodePage.Decode(o.Name), Supervisor: a.Bindery.As(o.ID).IsSupervisor(), admin: a, user: o, from: from}
}

// ChangePassword changes the visitor's own, under the account's rules. It ends
// every pass but the one that it returns.
func (v *Visitor) ChangePassword(ctx context.Context, old, next string) (pass Pass, err error) {
	a := v.admin
	defer func() { a.record(v.actor(), SetUserPassword.name, Account{Name: v.Name}, err) }()
	secret, err := EncodePassword(a.CodePage, next)
	if err != nil {
		return pass, err
	}
	attempt := a.attempt(v.user.Ref(), a.typed(old, &pass), v.from)
	// A supervisor is otherwise not asked for the old one, and wrong ones are not counted.
	if err = a.Gate.Verify(ctx, attempt); err == nil {
		err = a.Gate.ChangePassword(ctx, v.user.ID, attempt, func(id ncp.ObjectID, _ password.Hash) (password.Hash, int) {
			return password.Of(uint32(id), secret), len(secret)
		})
	}
	pass = Pass{User: v.user.ID, hash: password.Of(uint32(v.user.ID), secret), generation: a.Passes.generation(v.user.ID)}
	return pass, explainRefusal(ctx, err)
}

func (v *Visitor) actor() actor {
	return actor{name: v.Name, via: viaConsole, address: v.from.String()}
}

func (v *Visitor) run(action string, in []byte) ([]byte, error) {
	if !v.Supervisor {
		return nil, ErrForbidden
	}
	return authorized{v}.run(action, in)
}

// authorized is the Target of a visitor whose right to the action has been checked.
type authorized struct{ *Visitor }

func (c authorized) run(action string, in []byte) ([]byte, error) {
	return c.admin.runFor(c.actor(), action, in)
}

func (v *Visitor) uses(queue ncp.ObjectID) bool {
	return v.Supervisor || qms.IsUser(v.admin.Bindery.As(v.user.ID), queue)
}

func (v *Visitor) operates(queue ncp.ObjectID) bool {
	return v.Supervisor || v.admin.Bindery.As(v.user.ID).BelongsTo(queue, qms.Operators)
}

// A QueueView is what a visitor may know of a queue.
type QueueView struct {
	QueueInfo
	Uses, Operates bool
}

func (v *Visitor) viewQueue(q *qms.Queue) (view QueueView, err error) {
	view.Uses, view.Operates = v.uses(q.ID), v.operates(q.ID)
	if !view.Uses && !view.Operates {
		return view, ErrForbidden
	}
	view.QueueInfo, err = v.admin.describeQueue(q)
	if !v.Supervisor {
		view.Settings, view.Error = printing.Settings{}, withoutAddress(view.Error)
	}
	if !view.Operates {
		view.Users, view.Operators, view.Servers = nil, nil, nil
	}
	return view, err
}

// Queues lists those that the visitor uses or operates.
func (v *Visitor) Queues() (list []QueueView, err error) {
	for _, q := range v.admin.Queues.Queues() {
		if view, err := v.viewQueue(q); err == nil {
			list = append(list, view)
		} else if !errors.Is(err, ErrForbidden) {
			return nil, err
		}
	}
	return list, nil
}

// Queue takes a name or an ID.
func (v *Visitor) Queue(name string) (QueueView, error) {
	q, _, err := v.admin.findQueue(name)
	if err != nil {
		return QueueView{}, err
	}
	return v.viewQueue(q)
}

// Operate makes those parts of a change that are an operator's: accepting, starting and holding new jobs.
func (v *Visitor) Operate(c QueueChange) (Effect, error) {
	q, err := v.Queue(c.Queue)
	if err != nil {
		return Effect{}, err
	}
	if !q.Operates {
		return Effect{}, ErrForbidden
	}
	info, err := SetQueue.Call(authorized{v}, QueueChange{Queue: c.Queue, Accepting: c.Accepting, Started: c.Started, Reason: c.Reason, HoldNew: c.HoldNew})
	return info.Effect, err
}
