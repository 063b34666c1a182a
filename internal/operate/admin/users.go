package admin

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/internal/cure"
	"ncpd/ncp"
)

// The actions that make and change users.
var (
	AddUser = action("user/add", changes, inConsole, (*Admin).addUser)
	SetUser = action("user/set", changes, inConsole, (*Admin).setUser)
)

const (
	identification = "IDENTIFICATION" // the property in which SYSCON keeps a full name
	maxFullName    = 127
)

// The security that SYSCON gives objects and properties. Only a supervisor may write them.
const (
	usualSecurity   bindery.Security = 0x31 // anyone who is logged in may read
	privateSecurity bindery.Security = 0x32 // the object itself may read
)

// A UserChange names a user, and sets those things that are not nil.
type UserChange struct {
	Name     string
	FullName *string

	Disabled                 *bool
	Expires, PasswordExpires *string // a date or "never"
	PasswordDays             *uint16
	GraceLogins, MinPassword *uint8
	UniquePasswords          *bool
	MayChangePassword        *bool
	MaxConnections           *uint16
	Hours                    *string
	Stations                 *[]string
	Unlock                   bool

	WorkgroupManager, ConsoleOperator *bool
	EqualTo, ManagedBy                *[]string // users or groups

	SetsPassword bool   // for SetUser, which then sets all or nothing
	NewPassword  string `admin:"secret"`
}

// NewUser describes a user to make.
type NewUser struct {
	UserChange
	Password string   `admin:"secret"`
	Groups   []string // besides EVERYONE
	Home     string   // a directory to make for the user, unless it is empty
}

func (a *Admin) addUser(n NewUser) (UserInfo, error) {
	create := a.createUser
	if n.Home != "" {
		create = a.createUserWithHome
	}
	o, err := create(n)
	if err != nil {
		return UserInfo{}, err
	}
	if err := a.Volumes.EnsureMail(o.ID); err != nil {
		return UserInfo{}, fmt.Errorf("the user is added, but has no folder in SYS:MAIL: %w: repair that, and the first login makes one", err)
	}
	return a.describeUser(o), nil
}

func (a *Admin) createUser(n NewUser) (bindery.Object, error) {
	joined, err := findAll(n.Groups, func(name string) (bindery.Object, error) { return groups.find(a, name) })
	if err != nil {
		return bindery.Object{}, err
	}
	taken, err := a.Volumes.MailIDs()
	if err != nil {
		return bindery.Object{}, fmt.Errorf("cannot read SYS:MAIL: %w", err)
	}
	_, err = users.edit(a, Account{Name: n.Name, Password: n.Password}, func(e bindery.Editor, ref bindery.Ref, secret string) error {
		e.SkipIDs(taken)
		if _, err := e.CreateUser(ref.Name); err != nil {
			return err
		}
		errs := []error{e.SetPassword(ref, secret), account.ApplyDefaults(e, ref, a.now()), a.changeUser(e, ref, n.UserChange), a.openAccount(e, ref)}
		for _, group := range joined {
			errs = append(errs, e.Join(ref, group))
		}
		return errors.Join(errs...)
	})
	if err != nil {
		return bindery.Object{}, err
	}
	return users.find(a, n.Name)
}

func (a *Admin) setUser(change UserChange) (UserInfo, error) {
	if _, err := users.find(a, change.Name); err != nil {
		return UserInfo{}, err
	}
	_, err := users.edit(a, Account{Name: change.Name, Password: change.NewPassword}, func(e bindery.Editor, ref bindery.Ref, secret string) error {
		if err := a.changeUser(e, ref, change); err != nil || !change.SetsPassword {
			return err
		}
		return a.givePassword(e, ref, secret)
	})
	if err != nil {
		return UserInfo{}, err
	}
	return a.showUser(change.Name)
}

func (a *Admin) changeUser(e bindery.Editor, ref bindery.Ref, change UserChange) error {
	return errors.Join(
		account.Edit(e, ref, func(c *account.Control) error { return a.changeControl(ref, c, change) }),
		setStations(e, ref, change.Stations),
		a.setFullName(e, ref, change.FullName),
		setListed(e, supervisorRef, bindery.Managers, ref, change.WorkgroupManager),
		setListed(e, a.Bindery.Server().Ref(), bindery.ConsoleOperators, ref, change.ConsoleOperator),
		a.replaceSet(e, ref, bindery.SecurityEquals, privateSecurity, change.EqualTo, bindery.GroupsImIn),
		a.replaceSet(e, ref, bindery.ObjectManagers, usualSecurity, change.ManagedBy, ""),
	)
}

// setBit leaves the bit alone if to is nil, and otherwise sets it if to has the bit's meaning.
func setBit[Flags ~uint8](flags *Flags, bit Flags, to *bool, meaning bool) {
	if to != nil && *to == meaning {
		*flags |= bit
	} else if to != nil {
		*flags &^= bit
	}
}

func (a *Admin) changeControl(ref bindery.Ref, c *account.Control, change UserChange) (err error) {
	hadExpiry := c.PasswordsExpire()
	setBit(&c.Disabled, 0xFF, change.Disabled, true)
	setBit(&c.Flags, account.UniquePasswords, change.UniquePasswords, true)
	setBit(&c.Flags, account.FixedPassword, change.MayChangePassword, false)
	assign(&c.MinPassword, change.MinPassword)
	assign(&c.MaxConnections, change.MaxConnections)
	if change.GraceLogins != nil {
		c.SetGrace(*change.GraceLogins)
	}
	const longestStated, century = 63, 36_500
	if c.MinPassword > longestStated && change.MinPassword != nil {
		return fmt.Errorf("stations cannot state so long a password: ask for at most %d characters", longestStated)
	}
	if days := change.PasswordDays; days != nil {
		if *days > century {
			return fmt.Errorf("NetWare's dates do not reach that far: give at most %d days, or 0 for no expiry", century)
		}
		c.PasswordDays = *days
		c.NewPassword(a.now())
	}
	if change.Unlock {
		a.unlock(ref, c)
	}
	if change.Hours != nil {
		c.Hours, err = account.ParseHours(*change.Hours)
	}
	err = errors.Join(err, setDate(&c.Expires, change.Expires), setDate(&c.PasswordExpires, change.PasswordExpires))
	// While passwords lasted for ever, an unlimited count may have been nobody's choice.
	if !hadExpiry && c.PasswordsExpire() && c.GraceLogins == account.UnlimitedGrace && !c.EndlessGrace {
		c.SetGrace(account.DefaultGrace)
	}
	return err
}

func (a *Admin) unlock(ref bindery.Ref, c *account.Control) {
	c.Unlock()
	if ref == supervisorRef {
		a.Gate.UnlockSupervisor()
	}
}

func setDate(date *account.Date, text *string) error {
	if text == nil {
		return nil
	}
	if strings.EqualFold(*text, "never") {
		*date = account.Date{}
		return nil
	}
	day, err := time.Parse(time.DateOnly, *text)
	if err != nil || day.Year() < 1980 || day.Year() > 2155 {
		return fmt.Errorf(`%q is no date that NetWare can hold: give one from 1980-01-01 to 2155-12-31, or "never"`, *text)
	}
	*date = account.NewDate(day)
	return nil
}

func setStations(e bindery.Editor, ref bindery.Ref, stations *[]string) error {
	if stations == nil {
		return nil
	}
	var places []account.Place
	for _, text := range *stations {
		place, err := account.ParsePlace(text)
		if err != nil {
			return err
		}
		places = append(places, place)
	}
	return account.WritePlaces(e, ref, places)
}

func (a *Admin) setFullName(e bindery.Editor, ref bindery.Ref, name *string) error {
	if name == nil {
		return nil
	}
	dos, err := a.CodePage.Encode(*name)
	if err != nil || len(dos) > maxFullName {
		return fmt.Errorf("a station could not show that full name: use up to %d characters of code page %d", maxFullName, a.CodePage)
	}
	return account.WriteItem(e, ref, identification, usualSecurity, []byte(dos))
}

func setListed(e bindery.Editor, holder bindery.Ref, set string, member bindery.Ref, listed *bool) error {
	switch {
	case listed == nil:
		return nil
	case *listed:
		return e.Enlist(holder, set, usualSecurity, member)
	}
	return e.Dismiss(holder, set, member)
}

func findAll(names []string, find func(string) (bindery.Object, error)) (refs []bindery.Ref, err error) {
	for _, name := range names {
		o, err := find(name)
		if err != nil {
			return nil, err
		}
		refs = append(refs, o.Ref())
	}
	return refs, nil
}

// findAccount takes a user's or a group's name, or user:NAME or group:NAME if there are both.
func (a *Admin) findAccount(name string) (bindery.Object, error) {
	for _, kind := range []accountKind{users, groups} {
		if prefix, bare, ok := strings.Cut(name, ":"); ok && strings.EqualFold(prefix, kind.noun) {
			return kind.find(a, bare)
		}
	}
	user, noUser := users.find(a, name)
	group, noGroup := groups.find(a, name)
	switch {
	case noUser == nil && noGroup == nil:
		return user, fmt.Errorf("%q is both a user and a group: write user:%s or group:%s", name, name, name)
	case noUser == nil:
		return user, nil
	case noGroup == nil:
		return group, nil
	}
	return user, unknownAccount(name)
}

func unknownAccount(name string) error {
	return fmt.Errorf("there is no user or group %q: %w", name, cure.Either("`ncpd user list` and `ncpd group list` show them", checkSpelling))
}

// replaceSet makes a set hold the named objects, and those that are in the set called except.
func (a *Admin) replaceSet(e bindery.Editor, holder bindery.Ref, set string, security bindery.Security, names *[]string, except string) error {
	if names == nil {
		return nil
	}
	wanted, err := findAll(*names, a.findAccount)
	errs := []error{err}
	old, _ := e.Members(holder, bindery.NameOf(set))
	kept, _ := e.Members(holder, bindery.NameOf(except))
	for _, id := range old {
		if o, err := e.Get(id); err == nil && !slices.Contains(kept, id) {
			errs = append(errs, e.Dismiss(holder, set, o.Ref()))
		}
	}
	for _, member := range wanted {
		errs = append(errs, e.Enlist(holder, set, security, member))
	}
	return errors.Join(errs...)
}

func (a *Admin) fullName(ref bindery.Ref) string {
	return a.CodePage.Decode(string(ncp.BeforeNUL(account.ReadItem(a.view(), ref, identification))))
}
