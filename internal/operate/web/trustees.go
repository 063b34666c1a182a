package web

import (
	"errors"
	"fmt"
	"slices"

	"ncpd/internal/operate/admin"
)

// loadTrustees is the supervisors' view of all assignments. Each is changed on the page of its file or folder.
func loadTrustees(v *visit) (any, error) {
	var page struct {
		rows[admin.RightsInfo]
		Explained *admin.Explanation
		Unknown   string
	}
	r := admin.RightsRequest{Path: v.r.URL.Query().Get("path"), Name: v.Query("name")}
	all, err := admin.ListRights.Call(v.Visitor, r)
	if err == nil && v.Query("path") != "" && r.Name != "" {
		var e admin.Explanation
		if e, err = admin.ExplainRights.Call(v.Visitor, r); err == nil {
			page.Explained = &e
		}
	}
	if errors.Is(err, admin.ErrForbidden) {
		return nil, err
	} else if err != nil {
		page.Unknown = sentence(err) // beside the search, so that it can be mended
	}
	page.rows = firstRows(all)
	return page, nil
}

// revokeMissing is for a path that the host has removed, which has no page.
func revokeMissing(v *visit) (string, error) {
	info, err := admin.RevokeRights.Call(v.Visitor, admin.RightsRequest{Path: v.form.Get("path"), Name: v.field("name")})
	return info.Trustee + " is no longer a trustee of " + info.Path + ".", err
}

func loadFileRights(v *visit) (any, error) {
	place, err := v.place()
	if err != nil {
		return nil, err
	}
	page := struct {
		filePage
		Assigned    []admin.TrusteeView
		Usual       []admin.Choice
		MaskVersion string
	}{filePage: filePage{place, "rights"}, Usual: admin.UsualRights(), MaskVersion: versionOf(place.Mask())}
	if place.May("A") {
		page.Assigned, err = place.Trustees()
	}
	return page, err
}

// A boxes is a group of check boxes that share a field's name.
type boxes struct {
	Field   string
	Choices []admin.Choice
}

// FailedFor is Failed for one row of a list, which a field names.
func (v *visit) FailedFor(command, field string, row any) bool {
	return v.Failed(command) && v.form.Get(field) == fmt.Sprint(row)
}

// stayInSight leads away from a page that the visitor has just taken their own right to see.
func stayInSight(v *visit, p *admin.Place) {
	if _, err := v.Place(p.DOSPath); err != nil {
		v.next = "/files"
	}
}

func assigned(info admin.RightsInfo) string {
	if info.Rights == "[]" {
		return info.Or(info.Trustee + " is assigned no rights at " + info.Path + ".")
	}
	return info.Or(info.Trustee + " is assigned " + info.Rights + " at " + info.Path + ".")
}

func addTrustee(v *visit, p *admin.Place) (string, error) {
	info, err := p.AddTrustee(v.field("name"), v.form["right"])
	stayInSight(v, p)
	return assigned(info), err
}

// onTrustee refuses a command if the assignment is no longer what its page showed.
func onTrustee(run func(*visit, *admin.Place, admin.TrusteeView) (string, error)) command {
	return onPlace(func(v *visit, p *admin.Place) (string, error) {
		all, err := p.Trustees()
		if err != nil {
			return "", err
		}
		at := slices.IndexFunc(all, func(t admin.TrusteeView) bool { return t.ID == v.field("trustee") })
		if at < 0 {
			return "", errors.New("somebody has removed that trustee since you opened the page, so nothing was changed")
		}
		if err := v.checkVersion(versionOf(all[at].Letters), "the rights of "+all[at].Name); err != nil {
			return "", err
		}
		defer stayInSight(v, p)
		return run(v, p, all[at])
	})
}

func setTrustee(v *visit, p *admin.Place, t admin.TrusteeView) (string, error) {
	info, err := p.SetTrustee(t, v.form["right"])
	return assigned(info), err
}

func removeTrustee(_ *visit, p *admin.Place, t admin.TrusteeView) (string, error) {
	left, err := p.RemoveTrustee(t)
	notice := t.Name + " is no longer a trustee of " + p.Path
	if left != "" {
		notice += ", but still has " + left + " there by other assignments"
	}
	return notice + ".", err
}

func setMask(v *visit, p *admin.Place) (string, error) {
	if err := v.checkVersion(versionOf(p.Mask()), "this mask"); err != nil {
		return "", err
	}
	info, err := p.SetMask(v.form["right"])
	stayInSight(v, p)
	return info.Or(info.Path + " now inherits " + info.Rights + "."), err
}
