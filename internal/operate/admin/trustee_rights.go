package admin

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"ncpd/internal/cure"
	"ncpd/internal/files/volume"
)

type namedRight struct {
	right volume.Rights
	name  string // whose first letter stands for it
}

// In the order of NetWare's utilities.
var namedRights = []namedRight{
	{volume.Supervisory, "Supervisory"}, {volume.MayRead, "Read"}, {volume.MayWrite, "Write"}, {volume.MayCreate, "Create"},
	{volume.MayErase, "Erase"}, {volume.MayModify, "Modify"}, {volume.MayScan, "File Scan"}, {volume.MayGrant, "Access Control"},
}

func showRights(rights volume.Rights) string {
	letters := ""
	for _, r := range namedRights {
		if rights&r.right != 0 {
			letters += r.name[:1]
		}
	}
	return "[" + letters + "]"
}

// listedRights is how utilities list rights: each has its place, and a dash stands for one that is absent.
var listedRights = regexp.MustCompile(`^\[?[S-][R-][W-][C-][E-][M-][F-][A-]]?$`)

// parseRights takes letters, apart or together, and also as listings show them.
func parseRights(typed string) (rights volume.Rights, err error) {
	bad := fmt.Errorf("%q is no list of rights: use letters of SRWCEMFA, ALL for all but S, or N for none", typed)
	text := strings.ToUpper(strings.TrimSpace(typed))
	if strings.Trim(text, " \t,") == "" {
		return 0, bad
	}
	if strings.Contains(text, "-") && !listedRights.MatchString(text) {
		return 0, fmt.Errorf("%q has a minus, and rights cannot be subtracted here: name each right that you mean, as in RWCMF%w", typed,
			cure.Either(", or take one away with `ncpd trustee revoke PATH NAME E`", ""))
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t,[]-", r) })
	if len(words) == 1 && (words[0] == "N" || words[0] == "NONE") {
		return 0, nil
	}
	for _, word := range words {
		if word == "ALL" {
			rights |= volume.AllRights &^ volume.Supervisory
			continue
		}
		for i, letter := range word {
			at := slices.IndexFunc(namedRights, func(r namedRight) bool { return rune(r.name[0]) == letter })
			// A repeated letter is a word, such as ERASE, which would give Supervisory.
			if at < 0 || strings.ContainsRune(word[:i], letter) {
				return 0, bad
			}
			rights |= namedRights[at].right
		}
	}
	return rights, nil
}

// An Explanation says why an object has or lacks each right to a path.
type Explanation struct {
	Path      string        `json:"path"`
	Name      string        `json:"name"`
	Effective string        `json:"effective"`
	Rights    []RightReason `json:"rights"`
}

// A RightReason is one line of an Explanation.
type RightReason struct {
	Right string `json:"right"`
	Has   bool   `json:"has"`
	Why   string `json:"why"`
}

func (a *Admin) explainRights(r RightsRequest) (Explanation, error) {
	p, pathErr := a.existingPath(r.Path)
	o, nameErr := a.findTrustee(r.Name)
	if err := errors.Join(pathErr, nameErr); err != nil {
		return Explanation{}, err
	}
	user := a.Volumes.User(o.ID)
	effective, err := volume.Operator.RightsOf(user, p)
	e := Explanation{Path: p.Spelled(), Name: a.nameOf(o.ID), Effective: showRights(effective)}
	for _, named := range namedRights {
		reason := user.Explain(p, named.right)
		e.Rights = append(e.Rights, RightReason{named.name, reason.Has(), a.wordReason(e.Name, reason)})
	}
	return e, err
}

func (a *Admin) wordReason(name string, r volume.Reason) string {
	source := "anyone may read SYS:LOGIN"
	if r.Object != 0 {
		source = fmt.Sprintf("assigned to %s %s at %s", a.typeOf(r.Object), a.nameOf(r.Object), r.At.Spelled())
	}
	switch r.Cause {
	case volume.BySupervisor:
		return name + " is a supervisor"
	case volume.BySupervisory:
		return "Supervisory is " + source
	case volume.ByAssignment, volume.ByLoginDirectory:
		return source
	case volume.Masked:
		return source + ", but the mask of " + r.Mask.Spelled() + " blocks it"
	case volume.LeftOut:
		return "not among the rights " + source
	case volume.InQueueDirectory:
		return "a queue's directory is for supervisors only"
	case volume.OnReadOnlyVolume:
		return "the volume is read-only"
	case volume.NeverAssigned:
	}
	return "neither " + name + " nor its groups and equivalents are trustees here or above"
}
