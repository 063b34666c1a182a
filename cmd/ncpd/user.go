package main

import (
	"cmp"
	"fmt"
	"strings"

	"ncpd/internal/account"
	"ncpd/internal/operate/admin"
)

type userCommand struct {
	Add    userAdd    `cmd:"" help:"Add a user to the group EVERYONE."`
	List   userList   `cmd:"" help:"List the users."`
	Show   userShow   `cmd:"" help:"Show a user's groups and limits."`
	Set    userSet    `cmd:"" help:"Change a user's roles and limits."`
	Passwd userPasswd `cmd:"" help:"Set a user's password, SUPERVISOR's too."`
	Unlock userUnlock `cmd:"" help:"End a lockout after wrong passwords."`
	Rename userRename `cmd:"" help:"Rename a user. The password and the rights stay."`
	Remove userRemove `cmd:"" help:"Delete a user. The user's files stay."`
}

type nameArg struct {
	Name string `arg:""`
}

type userSettings struct {
	FullName         *string `empty:"" placeholder:"TEXT"`
	EqualTo          *string `empty:"" placeholder:"NAME,..." help:"Whose rights the user has besides its groups'; \"\" for nobody's."`
	ManagedBy        *string `empty:"" placeholder:"NAME,..." help:"Who may change this account as a supervisor would."`
	WorkgroupManager *bool   `negatable:"" help:"May create users and groups, and manages those."`
	ConsoleOperator  *bool   `negatable:"" help:"May broadcast, and disable logins."`

	Disabled       *bool   `group:"Logging in" negatable:"enabled" help:"Refuse logins."`
	Expires        *string `group:"Logging in" placeholder:"DATE" help:"The last day, as 2030-12-31, or never."`
	MaxConnections *uint16 `group:"Logging in" placeholder:"N" help:"On how many stations at once; 0 for any number."`
	Hours          *string `group:"Logging in" placeholder:"PERIODS" help:"When, as in \"Mon-Fri 8:00-18:30, Sat\", or any."`
	Stations       *string `group:"Logging in" placeholder:"NET[:NODE],..." help:"From where, or any."`

	PasswordDays      *uint16 `group:"Passwords" placeholder:"N" help:"How long each lasts; 0 for ever."`
	PasswordExpires   *string `group:"Passwords" placeholder:"DATE" help:"The present one's last day, or never."`
	GraceLogins       *uint8  `group:"Passwords" placeholder:"N" help:"Logins with an expired one: 6 unless given, and 255 for any number."`
	MinPassword       *uint8  `group:"Passwords" placeholder:"N" help:"The least length of one that the user chooses."`
	UniquePasswords   *bool   `group:"Passwords" negatable:"" help:"Refuse the last eight."`
	MayChangePassword *bool   `group:"Passwords" negatable:"" help:"Let the user change it."`
}

// words splits a flag's list, if the flag was given.
func words(list *string) *[]string {
	if list == nil {
		return nil
	}
	return new(append([]string{}, strings.Fields(strings.ReplaceAll(*list, ",", " "))...))
}

func (s *userSettings) change(name string) admin.UserChange {
	if s.Stations != nil && strings.EqualFold(*s.Stations, "any") {
		s.Stations = new("")
	}
	return admin.UserChange{
		Name: name, FullName: s.FullName, EqualTo: words(s.EqualTo), ManagedBy: words(s.ManagedBy),
		WorkgroupManager: s.WorkgroupManager, ConsoleOperator: s.ConsoleOperator,
		Disabled: s.Disabled, Expires: s.Expires, MaxConnections: s.MaxConnections, Hours: s.Hours, Stations: words(s.Stations),
		PasswordDays: s.PasswordDays, PasswordExpires: s.PasswordExpires, GraceLogins: s.GraceLogins, MinPassword: s.MinPassword,
		UniquePasswords: s.UniquePasswords, MayChangePassword: s.MayChangePassword,
	}
}

type userAdd struct {
	nameArg
	passwordFlag
	Group []string `placeholder:"NAME" help:"Further groups to join."`
	Home  string   `placeholder:"PATH" help:"Make this home directory, such as SYS:HOME/ALICE. The user owns it, with the rights RWCEMFA."`
	userSettings
}

func (c *userAdd) Run(a *app) error {
	password, err := c.get(a)
	if err != nil {
		return err
	}
	return act(a, admin.AddUser, admin.NewUser{UserChange: c.change(c.Name), Password: password, Groups: c.Group, Home: c.Home},
		func(u admin.UserInfo) error { return a.say("Added user %s.%s", u.Name, emptyPasswordWarning(password)) })
}

type userSet struct {
	nameArg
	userSettings
}

func (c *userSet) Run(a *app) error {
	return act(a, admin.SetUser, c.change(c.Name), details(a, jsonFlag{}, userRows))
}

type userPasswd struct {
	nameArg
	passwordFlag
}

func (c *userPasswd) Run(a *app) error {
	password, err := c.get(a)
	if err != nil {
		return err
	}
	err = act(a, admin.SetUserPassword, admin.Account{Name: c.Name, Password: password},
		saying[admin.None](a, "Set the password of %s.%s", strings.ToUpper(c.Name), emptyPasswordWarning(password)))
	if err != nil {
		return err
	}
	return c.advise(a)
}

func emptyPasswordWarning(password string) string {
	if password != "" {
		return ""
	}
	return " The password is empty, so anyone can log in to this account."
}

type renameArgs struct {
	nameArg
	To string `arg:"" name:"new-name"`
}

func (c *renameArgs) run(a *app, action admin.Action[admin.Renaming, admin.None]) error {
	return act(a, action, admin.Renaming{Name: c.Name, To: c.To}, saying[admin.None](a, "%s is now %s.", strings.ToUpper(c.Name), strings.ToUpper(c.To)))
}

type (
	userUnlock struct{ nameArg }
	userRemove struct{ nameArg }
	userRename struct{ renameArgs }
	userList   struct{ jsonFlag }
	userShow   struct {
		nameArg
		jsonFlag
	}
)

func (c *userUnlock) Run(a *app) error {
	return act(a, admin.SetUser, admin.UserChange{Name: c.Name, Unlock: true},
		func(u admin.UserInfo) error {
			return a.say("%s is not locked out. The account is: %s.", u.Name, u.State)
		})
}

func (c *userRemove) Run(a *app) error {
	return act(a, admin.RemoveUser, c.Name, saying[admin.None](a, "Removed user %s.", strings.ToUpper(c.Name)))
}

func (c *userRename) Run(a *app) error { return c.run(a, admin.RenameUser) }

func (c *userList) Run(a *app) error {
	return act(a, admin.ListUsers, admin.None{}, listing(a, c.jsonFlag, "No users.", row{"NAME", "ID", "STATE", "LAST LOGIN", "FULL NAME"},
		func(u admin.UserInfo) row {
			return row{u.Name, u.ID, u.State, localTime(u.LastLogin), u.FullName, emptyPasswordNote(u.EmptyPassword)}
		}))
}

func emptyPasswordNote(empty bool) any { return when(empty, "(empty password)") }

func (c *userShow) Run(a *app) error {
	return act(a, admin.ShowUser, c.Name, details(a, c.jsonFlag, userRows))
}

func userRows(u admin.UserInfo) []row {
	grace := when(u.PasswordExpires != "", "any number")
	if u.GraceLeft != account.UnlimitedGrace && (u.PasswordExpires != "" || u.GraceLogins != account.DefaultGrace) {
		grace = fmt.Sprintf("%d of %d left", u.GraceLeft, u.GraceLogins)
	}
	return []row{
		{"User", u.Name}, {"ID", u.ID}, {"Full name", u.FullName}, {"State", u.State}, {"Locked until", localTime(u.LockedUntil)},
		{"Locked at", strings.Join(u.LockedAt, ", ")},
		{"Password", when(u.EmptyPassword, "empty, so anyone can log in")},
		{"Last login", localTime(u.LastLogin)}, {"Groups", cmp.Or(strings.Join(u.Groups, " "), "none")},
		{"Equal to", strings.Join(u.EqualTo, " ")}, {"Managed by", strings.Join(u.ManagedBy, " ")},
		{"Workgroup manager", when(u.WorkgroupManager, "yes")}, {"Console operator", when(u.ConsoleOperator, "yes")},
		{"Expires", u.Expires}, {"Connections", when(u.MaxConnections != 0, fmt.Sprint("at most ", u.MaxConnections))},
		{"Hours", when(u.Hours != "any", u.Hours)}, {"Stations", strings.Join(u.Stations, " ")},
		{"Password expires", u.PasswordExpires}, {"Passwords last", when(u.PasswordDays != 0, fmt.Sprint(u.PasswordDays, " days"))},
		{"Grace logins", grace},
		{"Shortest password", when(u.MinPassword != 0, u.MinPassword)}, {"Unique passwords", when(u.UniquePasswords, "yes")},
		{"May change password", yesNo(u.MayChangePassword)},
	}
}

// advise names what would still keep the user out.
func (c *userPasswd) advise(a *app) error {
	return act(a, admin.ShowUser, c.Name, func(u admin.UserInfo) error {
		var cures []string
		note := func(applies bool, what, flag string) {
			if applies {
				cures = append(cures, flag)
				a.warn("%s %s", u.Name, what)
			}
		}
		note(u.Disabled, "is disabled, and cannot log in", "--enabled")
		note(u.State == "expired" || u.Disabled && u.Expires != "", "cannot log in after "+u.Expires, "--expires never")
		if u.Name == "SUPERVISOR" {
			note(u.Hours != "any", "may log in only at these hours: "+u.Hours, "--hours any")
			note(len(u.Stations) > 0, "may log in only from "+strings.Join(u.Stations, " "), "--stations any")
			note(u.MaxConnections != 0, "has a limit on connections", "--max-connections 0")
		}
		if cures != nil {
			a.warn("to lift that, run `ncpd user set %s %s`", u.Name, strings.Join(cures, " "))
		}
		return nil
	})
}
