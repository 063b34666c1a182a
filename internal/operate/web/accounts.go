package web

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"ncpd/internal/operate/admin"
)

// maxRows bounds a list that can be narrowed by a search.
const maxRows = 500

type rows[T any] struct {
	Rows []T
	More int
}

func firstRows[T any](all []T) rows[T] { return someRows(all, maxRows) }

func someRows[T any](all []T, most int) rows[T] {
	return rows[T]{all[:min(len(all), most)], max(len(all)-most, 0)}
}

func found[T any](v *visit, all []T, words func(T) string) rows[T] {
	wanted := strings.ToUpper(v.Query("find"))
	all = slices.DeleteFunc(all, func(item T) bool { return !strings.Contains(strings.ToUpper(words(item)), wanted) })
	slices.SortFunc(all, func(a, b T) int { return strings.Compare(words(a), words(b)) })
	return firstRows(all)
}

func loadUsers(v *visit) (any, error) {
	all, err := admin.ListUsers.Call(v.Visitor, admin.None{})
	return found(v, all, func(u admin.UserInfo) string { return u.Name + " " + u.FullName }), err
}

func loadGroups(v *visit) (any, error) {
	all, err := admin.ListGroups.Call(v.Visitor, admin.None{})
	return found(v, all, func(g admin.GroupInfo) string { return g.Name + " " + g.FullName }), err
}

type userPage struct{ admin.UserInfo }

// Version stands for the settings in the account's form, and so outlasts a login or a new password.
func (u userPage) Version() string {
	return versionOf(
		u.ID, u.FullName, u.Expires, u.Disabled, u.Hours, u.PasswordDays, u.GraceLogins, u.MinPassword, u.MaxConnections,
		u.UniquePasswords, u.MayChangePassword, u.WorkgroupManager, u.ConsoleOperator, u.Stations, u.EqualTo, u.ManagedBy,
	)
}

type groupPage struct{ admin.GroupInfo }

// Version stands for the settings in the group's form, and so outlasts a change of members.
func (g groupPage) Version() string { return versionOf(g.ID, g.FullName, g.ManagedBy) }

func loadUser(v *visit) (any, error) {
	u, err := admin.ShowUser.Call(v.Visitor, v.Query("name"))
	return userPage{u}, err
}

func loadGroup(v *visit) (any, error) {
	g, err := admin.ShowGroup.Call(v.Visitor, v.Query("name"))
	return groupPage{g}, err
}

func named(path, name string) string { return path + "?name=" + url.QueryEscape(name) }

func addUser(v *visit) (string, error) {
	password, err := v.newPassword()
	if err != nil {
		return "", err
	}
	user, err := admin.AddUser.Call(v.Visitor, admin.NewUser{
		UserChange: admin.UserChange{Name: v.field("name"), FullName: new(v.field("full-name"))}, Password: password, Groups: v.list("groups"),
		Home: v.field("home"),
	})
	v.next = named("/user", user.Name)
	notice := "User " + user.Name + " is added."
	if password == "" {
		notice = "User " + user.Name + " is added, with an empty password: the name alone lets anyone in."
	}
	if home := v.field("home"); home != "" {
		notice += " The home directory " + quoted(home) + " is made."
	}
	return notice, err
}

// unlessSame drops a setting that is as it was.
func unlessSame[T comparable](typed *T, present T) *T {
	if typed != nil && *typed == present {
		return nil
	}
	return typed
}

func (v *visit) listUnlessSame(name string, present []string) *[]string {
	if typed := v.list(name); !slices.EqualFunc(typed, present, strings.EqualFold) {
		return &typed
	}
	return nil
}

const unchanged = "Nothing changed."

func setUser(v *visit) (string, error) {
	u, err := admin.ShowUser.Call(v.Visitor, v.Query("name"))
	if err != nil {
		return "", err
	}
	if err := v.checkVersion(userPage{u}.Version(), u.Name+"'s account"); err != nil {
		return "", err
	}
	change, err := v.userChange(u)
	if err != nil {
		return "", err
	}
	if err := v.confirmRisks(u.Name, v.lockoutRisks(u, change)); err != nil {
		return "", err
	}
	after, err := admin.SetUser.Call(v.Visitor, change)
	settingsChanged := userPage{after}.Version() != userPage{u}.Version()
	switch {
	case change.SetsPassword && settingsChanged:
		return "The settings are saved. " + passwordNotice(change.NewPassword, "The password is set."), err
	case change.SetsPassword:
		return passwordNotice(change.NewPassword, "The password is set."), err
	case settingsChanged:
		return "The settings are saved. The password is as it was.", err
	}
	return unchanged, err
}

// userChange has only what differs, since setting the days or the grace logins starts their count again.
func (v *visit) userChange(u admin.UserInfo) (admin.UserChange, error) {
	password, setsPassword, passwordErr := v.passwordIfTyped()
	days, daysErr := number[uint16](v, "password-days", "days that a password lasts")
	grace, graceErr := number[uint8](v, "grace-logins", "grace logins")
	if v.form.Has("grace-logins") && v.field("grace-logins") == "" { // which could mean none or any number
		graceErr = errors.New("grace logins is empty: give 0 for none, or 255 for any number")
	}
	shortest, shortestErr := number[uint8](v, "min-password", "shortest password")
	connections, connectionsErr := number[uint16](v, "max-connections", "stations at once")
	if err := errors.Join(passwordErr, daysErr, graceErr, shortestErr, connectionsErr); err != nil {
		return admin.UserChange{}, err
	}
	expires := unlessSame(new(v.field("expires")), u.Expires)
	if expires != nil && *expires == "" {
		*expires = "never"
	}
	return admin.UserChange{
		SetsPassword: setsPassword, NewPassword: password,
		Name: u.Name, FullName: unlessSame(new(v.field("full-name")), u.FullName), Expires: expires,
		Disabled: unlessSame(v.checked("disabled"), u.Disabled), Hours: unlessSame(new(v.field("hours")), u.Hours),
		PasswordDays: unlessSame(days, u.PasswordDays), GraceLogins: unlessSame(grace, u.GraceLogins),
		MinPassword: unlessSame(shortest, u.MinPassword), MaxConnections: unlessSame(connections, u.MaxConnections),
		UniquePasswords:   unlessSame(v.checked("unique-passwords"), u.UniquePasswords),
		MayChangePassword: unlessSame(v.checked("may-change-password"), u.MayChangePassword),
		WorkgroupManager:  unlessSame(v.checked("workgroup-manager"), u.WorkgroupManager),
		ConsoleOperator:   unlessSame(v.checked("console-operator"), u.ConsoleOperator),
		Stations:          v.listUnlessSame("stations", u.Stations),
		EqualTo:           v.listUnlessSame("equal-to", u.EqualTo), ManagedBy: v.listUnlessSame("managed-by", u.ManagedBy),
	}, nil
}

// passwordIfTyped is newPassword for a form in which the password may be left alone.
func (v *visit) passwordIfTyped() (password string, typed bool, err error) {
	switch {
	case v.form.Get("password")+v.form.Get("again") != "" || v.form.Has("empty-password"):
		password, err = v.newPassword()
		return password, true, err
	case v.form.Has("retype"):
		return "", false, errors.New("nothing is saved yet, because the password that you typed before was not kept: type it again, or save once more to keep the old one")
	}
	return "", false, nil
}

func unlockUser(v *visit) (string, error) {
	before, err := admin.ShowUser.Call(v.Visitor, v.Query("name"))
	if err != nil {
		return "", err
	}
	if before.LockedUntil.IsZero() && !before.Slowed {
		return before.Name + " was not locked out. " + unchanged, nil
	}
	after, err := admin.SetUser.Call(v.Visitor, admin.UserChange{Name: before.Name, Unlock: true})
	if after.State != "active" {
		return "The lockout is ended, but " + after.Name + " still cannot log in: " + after.State + ".", err
	}
	return after.Name + " is unlocked.", err
}

func rename(action admin.Action[admin.Renaming, admin.None], page string) command {
	return func(v *visit) (string, error) {
		upper := v.console.Admin.CodePage.Upper
		name, to := upper(v.Query("name")), upper(v.field("to"))
		if name == to {
			return unchanged, nil
		}
		_, err := action.Call(v.Visitor, admin.Renaming{Name: name, To: to})
		v.next = named(page, to)
		return name + " is now called " + to + ".", err
	}
}

func remove(action admin.Action[string, admin.None], list string) command {
	return func(v *visit) (string, error) {
		_, err := action.Call(v.Visitor, v.Query("name"))
		v.next = list
		return v.console.Admin.CodePage.Upper(v.Query("name")) + " is removed.", err
	}
}

func addGroup(v *visit) (string, error) {
	group, err := admin.AddGroup.Call(v.Visitor, admin.GroupChange{Name: v.field("name"), FullName: new(v.field("full-name")), Join: v.list("members")})
	v.next = named("/group", group.Name)
	return "Group " + group.Name + " is added.", err
}

func setGroup(v *visit) (string, error) {
	g, err := admin.ShowGroup.Call(v.Visitor, v.Query("name"))
	if err != nil {
		return "", err
	}
	if err := v.checkVersion(groupPage{g}.Version(), "group "+g.Name); err != nil {
		return "", err
	}
	after, err := admin.SetGroup.Call(v.Visitor, admin.GroupChange{
		Name: g.Name, FullName: unlessSame(new(v.field("full-name")), g.FullName), ManagedBy: v.listUnlessSame("managed-by", g.ManagedBy),
	})
	if (groupPage{after}).Version() == (groupPage{g}).Version() {
		return unchanged, err
	}
	return "The group is saved.", err
}

func join(v *visit) (string, error) {
	return v.changeMembers(admin.GroupChange{Name: v.field("group"), Join: v.list("users")}, "Added to ", "Already in ")
}

func leave(v *visit) (string, error) {
	return v.changeMembers(admin.GroupChange{Name: v.field("group"), Leave: v.list("users")}, "Taken out of ", "Not in ")
}

// changeMembers names those whom the change has moved, and those who needed none.
func (v *visit) changeMembers(change admin.GroupChange, movedWords, unmovedWords string) (string, error) {
	before, err := admin.ShowGroup.Call(v.Visitor, change.Name)
	if err != nil {
		return "", err
	}
	after, err := admin.SetGroup.Call(v.Visitor, change)
	if err != nil {
		return "", err
	}
	var moved, unmoved, sentences []string
	for _, typed := range slices.Concat(change.Join, change.Leave) {
		name := v.console.Admin.CodePage.Upper(typed)
		if slices.Contains(before.Members, name) == slices.Contains(after.Members, name) {
			unmoved = append(unmoved, name)
		} else {
			moved = append(moved, name)
		}
	}
	if len(unmoved) > 0 {
		sentences = append(sentences, unmovedWords+after.Name+": "+strings.Join(unmoved, ", ")+".")
	}
	if len(moved) == 0 {
		return strings.Join(append(sentences, unchanged), " "), nil
	}
	return strings.Join(append(sentences, movedWords+after.Name+": "+strings.Join(moved, ", ")+"."), " "), nil
}
