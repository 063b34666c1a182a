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
	"ncpd/ncp"
)

// The actions on rights to files and directories.
var (
	GrantRights   = action("trustee/grant", changes, inConsole, (*Admin).grantRights)
	RevokeRights  = action("trustee/revoke", changes, inConsole, (*Admin).revokeRights)
	ListRights    = action("trustee/list", reads, inConsole, (*Admin).listRights)
	MaskRights    = action("trustee/mask", changes, inConsole, (*Admin).maskRights)
	ShowMask      = action("trustee/show-mask", reads, inConsole, (*Admin).showMask)
	ExplainRights = action("trustee/explain", reads, inConsole, (*Admin).explainRights)
)

// A RightsRequest is as the operator typed it. Each action uses what it needs.
type RightsRequest struct {
	Path   string
	Name   string
	Rights string
}

// RightsInfo describes a trustee's assignment, or an inherited rights mask.
type RightsInfo struct {
	Path    string `json:"path"`
	Trustee string `json:"trustee"` // empty for a mask
	Type    string `json:"type"`    // the trustee's, or "mask"
	Rights  string `json:"rights"`
	Missing bool   `json:"missing"` // the host has removed or renamed the path

	DOSPath string `json:"dos_path,omitempty"` // in a list, if it differs from Path in more than its slashes

	Effect
}

// findPath does not mind if the path is missing.
func (a *Admin) findPath(typed string) (p volume.Path, exists bool, err error) {
	dos, err := a.Volumes.InDOS(typed)
	if err != nil {
		return p, false, err
	}
	p, err = a.Volumes.ParseText(dos)
	if errors.Is(err, ncp.ErrNoSuchVolume) {
		var names []string
		for _, top := range a.Volumes.Roots() {
			names = append(names, top.String())
		}
		return p, false, fmt.Errorf("%s is on no volume: start it with one of %s", typed, strings.Join(names, " "))
	} else if err != nil {
		return p, false, fmt.Errorf("%s is no full path: start with the volume, as in SYS:PUBLIC/DOS, and keep within %d characters", typed, volume.MaxPath)
	}
	return p, p.Exists(), p.Present()
}

func (a *Admin) existingPath(typed string) (volume.Path, error) {
	p, exists, err := a.findPath(typed)
	if err == nil && !exists {
		err = fmt.Errorf("there is no %s: make it first, or %w", p.Spelled(),
			cure.Either("check the spelling (wildcards are not taken, and your shell drops a backslash outside quotes)", checkSpelling))
	}
	return p, err
}

// findTrustee takes what findAccount does, or printserver:NAME.
func (a *Admin) findTrustee(name string) (bindery.Object, error) {
	if prefix, bare, ok := strings.Cut(name, ":"); ok && strings.EqualFold(prefix, printServers.command) {
		return printServers.find(a, bare)
	}
	return a.findAccount(name)
}

func (a *Admin) typeOf(id ncp.ObjectID) string {
	o, _ := a.view().Get(id) // one that is gone has type 0
	for _, kind := range []accountKind{users, groups, printServers} {
		if kind.objectType == o.Type {
			return kind.command
		}
	}
	return fmt.Sprintf("type %d", o.Type)
}

func (a *Admin) describeTrustee(p volume.Path, t volume.Trustee) RightsInfo {
	return RightsInfo{Path: p.Spelled(), Trustee: a.nameOf(t.ID), Type: a.typeOf(t.ID), Rights: showRights(t.Rights)}
}

func (a *Admin) describeMask(access volume.Access) RightsInfo {
	return RightsInfo{Path: access.Path.Spelled(), Type: "mask", Rights: showRights(access.Mask)}
}

func (a *Admin) grantRights(r RightsRequest) (RightsInfo, error) {
	p, pathErr := a.existingPath(r.Path)
	o, nameErr := a.findTrustee(r.Name)
	rights, rightsErr := parseRights(r.Rights)
	if err := errors.Join(pathErr, nameErr, rightsErr); err != nil {
		return RightsInfo{}, err
	}
	return a.assign(volume.Operator, p, volume.Trustee{ID: o.ID, Rights: rights})
}

func (a *Admin) assign(by volume.User, p volume.Path, t volume.Trustee) (RightsInfo, error) {
	info := a.describeTrustee(p, t)
	if slices.Contains(p.Access().Trustees, t) {
		info.Unchanged = "those rights are assigned already"
	}
	err := by.Grant(p, t)
	switch {
	case errors.Is(err, ncp.ErrNoModifyRights) && by.Supervisor:
		err = fmt.Errorf("%s holds a queue's jobs and takes no trustees: make %s a user or operator of the queue", p.Spelled(), a.nameOf(t.ID))
	case errors.Is(err, ncp.ErrNoMemory):
		err = fmt.Errorf("there is room for %d trustees of one path, and on a volume for %d assignments to one object and %d in all: grant to a group, or to a directory further up",
			volume.MaxTrustees, volume.MaxObjectAssignments, volume.MaxAssignments)
	}
	return info, err
}

// revokeRights takes some rights out of an assignment or, if none are named, removes it.
func (a *Admin) revokeRights(r RightsRequest) (RightsInfo, error) {
	p, _, pathErr := a.findPath(r.Path)
	o, nameErr := a.findTrustee(r.Name)
	if err := errors.Join(pathErr, nameErr); err != nil {
		return RightsInfo{}, err
	}
	for _, t := range p.Access().Trustees {
		if t.ID != o.ID {
			continue
		}
		if r.Rights == "" {
			return a.describeTrustee(p, t), volume.Operator.Revoke(p, t.ID)
		}
		revoked, err := parseRights(r.Rights)
		if err != nil {
			return RightsInfo{}, err
		}
		if t.Rights &^= revoked; t.Rights&volume.Supervisory != 0 {
			return RightsInfo{}, fmt.Errorf("%s would keep Supervisory, which gives every right: revoke S too", a.nameOf(o.ID))
		}
		return a.assign(volume.Operator, p, t)
	}
	return RightsInfo{}, fmt.Errorf("%s is no trustee of %s: %w shows where its rights come from", a.nameOf(o.ID), p.Spelled(), cure.Either("`ncpd trustee explain`", "the Trustees page"))
}

func (a *Admin) maskRights(r RightsRequest) (RightsInfo, error) {
	p, pathErr := a.existingPath(r.Path)
	mask, rightsErr := parseRights(r.Rights)
	if err := cmp.Or(pathErr, rightsErr); err != nil {
		return RightsInfo{}, err
	}
	return a.mask(volume.Operator, p, mask)
}

func (a *Admin) mask(by volume.User, p volume.Path, mask volume.Rights) (RightsInfo, error) {
	old := p.Access().Mask
	err := by.Alter(p, func(d *volume.Details) { d.Mask = mask })
	now := p.Access()
	info := a.describeMask(now)
	if now.Mask == old {
		info.Unchanged = "that is the mask already"
	}
	return info, err
}

func (a *Admin) showMask(r RightsRequest) (RightsInfo, error) {
	p, err := a.existingPath(r.Path)
	if err != nil {
		return RightsInfo{}, err
	}
	return a.describeMask(p.Access()), nil
}

// listRights lists what is set at and below a path, or on all volumes. With a
// name, it lists that object's own assignments.
func (a *Admin) listRights(r RightsRequest) (list []RightsInfo, err error) {
	tops := a.Volumes.Roots()
	if strings.TrimSpace(r.Path) != "" {
		p, _, err := a.findPath(r.Path)
		if err == nil && len(p.AccessBelow()) == 0 {
			_, err = a.existingPath(r.Path)
		}
		if err != nil {
			return nil, err
		}
		tops = []volume.Path{p}
	}
	var only bindery.Object
	if r.Name != "" {
		if only, err = a.findTrustee(r.Name); err != nil {
			return nil, err
		}
	}
	for _, top := range tops {
		for _, access := range top.AccessBelow() {
			list = append(list, a.describeAccess(access, only.ID)...)
		}
	}
	return list, nil
}

func (a *Admin) describeAccess(access volume.Access, only ncp.ObjectID) (list []RightsInfo) {
	if access.Mask != volume.AllRights && only == 0 {
		list = append(list, a.describeMask(access))
	}
	for _, t := range access.Trustees {
		if only == 0 || t.ID == only {
			list = append(list, a.describeTrustee(access.Path, t))
		}
	}
	if len(list) > 0 {
		exists := access.Path.Exists()
		for i := range list {
			list[i].Missing = !exists
			if dos := a.dosPath(access.Path); dos != strings.ReplaceAll(list[i].Path, `\`, "/") {
				list[i].DOSPath = dos
			}
		}
	}
	return list
}
