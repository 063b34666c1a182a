package admin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ncpd/bindery"
	"ncpd/internal/cure"
	"ncpd/internal/files/volume"
	"ncpd/internal/printing"
	"ncpd/ncp"
	"ncpd/qms"
)

// The actions that change queues.
var (
	AddQueue    = action("queue/add", changes, inConsole, (*Admin).addQueue)
	SetQueue    = action("queue/set", changes, inConsole, (*Admin).setQueue)
	RemoveQueue = action("queue/remove", changes, inConsole, (*Admin).removeQueue)
	SetMember   = action("queue/member", changes, inConsole, (*Admin).setMember)
)

const maxReason = 200

// NewQueue describes a queue to make.
type NewQueue struct {
	QueueChange
	Type   ncp.ObjectType // 0 for a print queue
	Parent string         // a DOS path; empty for SYS:SYSTEM
}

// A QueueChange names a queue, and sets those of its settings that are not nil.
type QueueChange struct {
	Queue string

	Accepting, Started, Attachable, HoldNew *bool
	Reason                                  string // for stopping
	Limit                                   *int
	Printers                                *[]int

	Output, Converter                    *string `admin:"host"`
	Paper                                *string
	CodePage, Copies, Lines, Pins        *int
	Banner, ExpandTabs, FormFeed, Notify *printing.Override

	mountPoint bool // of Output; found beforehand, since apply must not wait for a disk
}

func assign[T any](to *T, from *T) {
	if from != nil {
		*to = *from
	}
}

func (c *QueueChange) apply(s *qms.Settings) error {
	setBit(&s.Flags, ncp.QueueNoNewJobs, c.Accepting, false)
	setBit(&s.Flags, ncp.QueueNoService, c.Started, false)
	setBit(&s.Flags, ncp.QueueNoNewServers, c.Attachable, false)
	if len(c.Reason) > maxReason {
		return fmt.Errorf("the reason is too long: keep it to %d bytes", maxReason)
	}
	if c.Started != nil {
		s.Reason = c.Reason
	}
	assign(&s.HoldNew, c.HoldNew)
	assign(&s.Limit, c.Limit)
	if c.Printers != nil {
		clear(s.Printers[:])
		for _, n := range *c.Printers {
			if n < 0 || n >= qms.Printers {
				return fmt.Errorf("there is no printer number %d: use 0 to %d", n, qms.Printers-1)
			}
			s.Printers[n] = true
		}
	}
	p, err := printing.DecodeSettings(s.Printing)
	if err != nil {
		return err
	}
	if c.Output != nil {
		p.Output, p.MountPoint = *c.Output, c.mountPoint
	}
	assign(&p.Converter, c.Converter)
	assign((*int)(&p.CodePage), c.CodePage)
	assign(&p.Paper, c.Paper)
	assign(&p.Lines, c.Lines)
	assign(&p.Pins, c.Pins)
	assign(&p.Copies, c.Copies)
	assign(&p.Banner, c.Banner)
	assign(&p.ExpandTabs, c.ExpandTabs)
	assign(&p.FormFeed, c.FormFeed)
	assign(&p.Notify, c.Notify)
	s.Printing, s.HasOutput = p.Encode(), p.Output != ""
	return p.Validate()
}

func (a *Admin) addQueue(n NewQueue) (QueueInfo, error) {
	ref, refErr := a.ref(cmp.Or(n.Type, ncp.TypePrintQueue), n.Queue)
	parent, parentErr := a.CodePage.Encode(n.Parent)
	if err := errors.Join(refErr, parentErr); err != nil {
		return QueueInfo{}, err
	}
	n.mountPoint = n.isOnMountPoint()
	id, err := a.Queues.Host().CreateQueue(ref, parent, func(e bindery.Editor, s *qms.Settings) error {
		return errors.Join(
			e.Enlist(ref, qms.Users, usualSecurity, everyoneOr(e, supervisorRef)),
			e.Enlist(ref, qms.Operators, usualSecurity, supervisorRef),
			n.apply(s),
		)
	})
	if absence, ok := errors.AsType[volume.Absence](err); ok {
		return QueueInfo{}, absence
	}
	if errors.Is(err, ncp.ErrBadPath) || errors.Is(err, ncp.ErrNoSuchVolume) {
		return QueueInfo{}, fmt.Errorf("a queue cannot be kept in %q: give an existing directory with a short path, such as SYS:SYSTEM", n.Parent)
	}
	if err != nil {
		return QueueInfo{}, explainNew("queue", n.Queue, err)
	}
	problem := n.makeFolder()
	info, err := a.showQueue(id.String())
	info.Error = cmp.Or(problem, info.Error)
	return info, err
}

// folder returns the folder of an output that is being set, if it has one.
func (c *QueueChange) folder() string {
	if c.Output == nil {
		return ""
	}
	return printing.Settings{Output: *c.Output}.Needs().Folder
}

func (c *QueueChange) isOnMountPoint() bool {
	return c.folder() != "" && printing.IsMountPoint(c.folder())
}

// makeFolder makes the folder of an output that is being set, or says why jobs
// cannot be written there. The output stands either way, and its jobs wait for the cure.
func (c *QueueChange) makeFolder() (problem string) {
	path := c.folder()
	if path == "" {
		return ""
	}
	err := printing.MakeFolder(path)
	if problem := folderProblem(path); problem != "" {
		return "the output " + problem
	}
	if err != nil {
		return fmt.Sprintf("the output's folder cannot be made: %v", err)
	}
	return ""
}

// findQueue takes a queue's name, in any letter case, or its ID.
func (a *Admin) findQueue(name string) (*qms.Queue, bindery.Object, error) {
	ref, _ := a.ref(0, name) // what the code page cannot spell is simply not found
	var found []*qms.Queue
	var object bindery.Object
	for _, q := range a.Queues.Queues() {
		if o, err := a.view().Get(q.ID); err == nil && (bindery.NameOf(o.Name) == ref.Name || strings.EqualFold(name, q.ID.String())) {
			found, object = append(found, q), o
		}
	}
	switch len(found) {
	case 0:
		return nil, object, fmt.Errorf("there is no queue %q: %w", name, cure.Either("`ncpd queue list` shows them", "the Queues page shows them"))
	case 1:
		return found[0], object, nil
	}
	return nil, object, fmt.Errorf("queues of several types are called %q: give its ID instead, %s or %s", name, found[0].ID, found[1].ID)
}

func (a *Admin) setQueue(change QueueChange) (QueueInfo, error) {
	q, _, err := a.findQueue(change.Queue)
	if err != nil {
		return QueueInfo{}, err
	}
	// The folder comes before the commit, which starts the waiting jobs, but only for a valid change.
	trial := q.Settings
	if err := change.apply(&trial); err != nil {
		return QueueInfo{}, err
	}
	problem := change.makeFolder()
	change.mountPoint = change.isOnMountPoint()
	if err := a.Queues.Host().Configure(q.ID, change.apply); err != nil {
		return QueueInfo{}, err
	}
	info, err := a.showQueue(change.Queue)
	info.Error = cmp.Or(problem, info.Error)
	if trial == q.Settings && change.Output == nil { // to set an output again makes its folder
		info.Unchanged = info.Name + " is set that way already"
	}
	return info, err
}

// A Removal names a queue to delete.
type Removal struct {
	Queue string
	Force bool // even if it has jobs
}

func (a *Admin) removeQueue(r Removal) (None, error) {
	q, _, err := a.findQueue(r.Queue)
	if err != nil {
		return None{}, err
	}
	if len(q.Jobs) > 0 && !r.Force {
		return None{}, fmt.Errorf("queue %q still has jobs (%d): %w", r.Queue, len(q.Jobs), cure.Either("move or remove them, or add --force", "move or remove them first"))
	}
	return None{}, a.Queues.Host().DestroyQueue(q.ID)
}

// A Membership gives an object a role in a queue, or takes it away.
type Membership struct {
	Queue  string
	Role   string // user, operator or server
	Name   string
	Type   ncp.ObjectType // 0 if the name is enough
	Revoke bool
}

var roleSets = map[string]string{"user": qms.Users, "operator": qms.Operators, "server": qms.Servers}

func (a *Admin) setMember(m Membership) (Effect, error) {
	set, ok := roleSets[strings.ToLower(m.Role)]
	if !ok {
		return Effect{}, fmt.Errorf("%q is no role: use user, operator or server", m.Role)
	}
	_, queue, err := a.findQueue(m.Queue)
	if err != nil {
		return Effect{}, err
	}
	return a.enlist(queue, set, m, "queue show")
}

// enlist puts a member in one of an object's sets, or takes it out. The command is that which lists the set.
func (a *Admin) enlist(holder bindery.Object, set string, m Membership, command string) (Effect, error) {
	member, err := a.findMember(m.Name, m.Type)
	if err != nil {
		return Effect{}, err
	}
	listed := slices.Contains(a.members(holder.ID, set), member.ID)
	if listed && !m.Revoke {
		return Effect{fmt.Sprintf("%s is listed as %s already", a.nameOf(member.ID), m.Role)}, nil
	}
	if !listed && m.Revoke {
		return Effect{}, fmt.Errorf("%q is not listed as %s of %q: `ncpd %s` lists who is, groups included", m.Name, m.Role, cmp.Or(m.Queue, a.nameOf(holder.ID)), command)
	}
	return Effect{}, a.change(func(e bindery.Editor) error {
		if m.Revoke {
			return e.RemoveMember(holder.Ref(), bindery.NameOf(set), member.Ref())
		}
		return e.Enlist(holder.Ref(), set, usualSecurity, member.Ref())
	})
}

func (a *Admin) findMember(name string, kind ncp.ObjectType) (member bindery.Object, err error) {
	kinds := []ncp.ObjectType{kind}
	if kind == 0 {
		kinds = []ncp.ObjectType{ncp.TypeUser, ncp.TypeGroup, ncp.TypeJobServer, ncp.TypePrintServer}
	}
	for _, kind := range kinds {
		ref, _ := a.ref(kind, name)
		o, err := a.view().Find(ref)
		if o.Learned() || o.BuiltIn() && member.ID != 0 { // a user or group may well have the server's name
			continue
		}
		if err == nil && member.ID != 0 {
			return o, fmt.Errorf("%q names objects of types %d and %d: %w", name, member.Type, o.Type, cure.Either("choose one with --type", "rename one of them"))
		}
		if err == nil {
			member = o
		}
	}
	if member.ID == 0 {
		return member, fmt.Errorf("there is no user, group or server %q: %w", name, cure.Either("add it first, or give its --type", checkSpelling))
	}
	return member, nil
}

// members returns one of an object's sets, which is empty if somebody deleted it.
func (a *Admin) members(holder ncp.ObjectID, set string) []ncp.ObjectID {
	o, _ := a.view().Get(holder)
	ids, _ := a.view().Members(o.Ref(), bindery.NameOf(set))
	return ids
}
