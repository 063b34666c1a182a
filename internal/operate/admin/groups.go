package admin

import (
	"errors"

	"ncpd/bindery"
)

// The actions on groups.
var (
	AddGroup   = action("group/add", changes, inConsole, (*Admin).addGroup)
	SetGroup   = action("group/set", changes, inConsole, (*Admin).setGroup)
	ShowGroup  = action("group/show", reads, inConsole, (*Admin).showGroup)
	ListGroups = action("group/list", reads, inConsole, (*Admin).listGroups)
)

// A GroupChange names a group, and sets those things that are not nil.
type GroupChange struct {
	Name        string
	FullName    *string
	ManagedBy   *[]string
	Join, Leave []string // users
}

// GroupInfo describes a group. Its JSON is the command line's.
type GroupInfo struct {
	Name      string   `json:"name"`
	ID        string   `json:"id"`
	FullName  string   `json:"full_name"`
	Members   []string `json:"members"`
	ManagedBy []string `json:"managed_by"`
}

func (a *Admin) addGroup(change GroupChange) (GroupInfo, error) {
	return a.changeGroup(change, func(e bindery.Editor, ref bindery.Ref) error {
		if _, err := e.Create(ref, 0, usualSecurity); err != nil {
			return err
		}
		return e.CreateProperty(ref, bindery.NameOf(bindery.GroupMembers), bindery.Set, usualSecurity)
	})
}

func (a *Admin) setGroup(change GroupChange) (GroupInfo, error) {
	return a.changeGroup(change, func(e bindery.Editor, ref bindery.Ref) error {
		_, err := e.Find(ref)
		return err
	})
}

func (a *Admin) changeGroup(change GroupChange, first func(bindery.Editor, bindery.Ref) error) (GroupInfo, error) {
	findUser := func(name string) (bindery.Object, error) { return users.find(a, name) }
	joining, joinErr := findAll(change.Join, findUser)
	leaving, leaveErr := findAll(change.Leave, findUser)
	if err := errors.Join(joinErr, leaveErr); err != nil {
		return GroupInfo{}, err
	}
	_, err := groups.edit(a, Account{Name: change.Name}, func(e bindery.Editor, ref bindery.Ref, _ string) error {
		if err := first(e, ref); err != nil {
			return err
		}
		errs := []error{a.setFullName(e, ref, change.FullName), a.replaceSet(e, ref, bindery.ObjectManagers, usualSecurity, change.ManagedBy, "")}
		for _, user := range joining {
			errs = append(errs, e.Join(user, ref))
		}
		for _, user := range leaving {
			errs = append(errs, e.Leave(user, ref))
		}
		return errors.Join(errs...)
	})
	if err != nil {
		return GroupInfo{}, err
	}
	return a.showGroup(change.Name)
}

func (a *Admin) describeGroup(o bindery.Object) GroupInfo {
	return GroupInfo{a.CodePage.Decode(o.Name), o.ID.String(), a.fullName(o.Ref()), a.memberNames(o.ID, bindery.GroupMembers), a.memberNames(o.ID, bindery.ObjectManagers)}
}

func (a *Admin) showGroup(name string) (GroupInfo, error) {
	o, err := groups.find(a, name)
	if err != nil {
		return GroupInfo{}, err
	}
	return a.describeGroup(o), nil
}

func (a *Admin) listGroups(None) ([]GroupInfo, error) {
	return mapped(groups.all(a), a.describeGroup), nil
}
