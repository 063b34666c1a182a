package admin

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"

	"ncpd/bindery"
	"ncpd/internal/account/accounting"
	"ncpd/ncp"
)

// The actions of accounting.
var (
	SwitchAccounting = action("accounting/switch", changes, hostOnly, (*Admin).switchAccounting)
	SetAccountServer = action("accounting/server", changes, hostOnly, (*Admin).setAccountServer)
	SetBalance       = action("accounting/set", changes, hostOnly, (*Admin).setBalance)
	PurgeLedger      = action("accounting/purge", changes, hostOnly, (*Admin).purgeLedger)
	ShowAccounting   = action("accounting/show", reads, hostOnly, (*Admin).showAccounting)
	ListLedger       = action("accounting/ledger", reads, hostOnly, (*Admin).listLedger)
)

var errNoAccounting = errors.New("accounting is off: `ncpd accounting on` turns it on")

// AccountingInfo describes accounting. Its JSON, like that of the next two, is the command line's.
type AccountingInfo struct {
	On       bool          `json:"on"`
	Servers  []string      `json:"servers"`
	Entries  uint64        `json:"ledger_entries"`
	Balances []BalanceInfo `json:"balances"`
}

// BalanceInfo is a user's account.
type BalanceInfo struct {
	Name    string `json:"name"`
	Balance int32  `json:"balance"`
	Limit   *int32 `json:"credit_limit"` // nil if it is unlimited
	Held    int64  `json:"held"`
}

// LedgerEntry is a charge or a note.
type LedgerEntry struct {
	Number      uint64    `json:"number"`
	Time        time.Time `json:"time"`
	Kind        string    `json:"kind"`
	Server      string    `json:"server"`
	Client      string    `json:"client"`
	Amount      int32     `json:"amount"`
	Balance     *int32    `json:"balance,omitempty"` // after a charge
	OverLimit   bool      `json:"over_limit,omitempty"`
	Service     uint16    `json:"service"`
	CommentType uint16    `json:"comment_type"`
	Comment     string    `json:"comment,omitempty"`     // if it is text
	CommentHex  string    `json:"comment_hex,omitempty"` // if it is not
}

// openAccount gives a user a balance if accounting is on and there is none.
func (a *Admin) openAccount(e bindery.Editor, user bindery.Ref) error {
	if _, err := accounting.Read(e.View, user); err == nil || e.Lacks(a.Bindery.Server().ID, accounting.Servers) {
		return nil
	}
	return accounting.Edit(e, user, func(*accounting.Account) error { return nil })
}

// switchAccounting keeps the balances and the ledger when it turns accounting off.
func (a *Admin) switchAccounting(on bool) (None, error) {
	server, set, everyone := a.Bindery.Server().Ref(), bindery.NameOf(accounting.Servers), users.all(a)
	return None{}, a.change(func(e bindery.Editor) (err error) {
		switch isOn := !e.Lacks(a.Bindery.Server().ID, accounting.Servers); {
		case isOn && !on:
			return e.DeleteProperty(server, set)
		case on && !isOn:
			err = e.CreateProperty(server, set, bindery.Set, usualSecurity)
		}
		for _, user := range everyone {
			err = errors.Join(err, a.openAccount(e, user.Ref()))
		}
		return err
	})
}

// setAccountServer ignores the membership's queue and role.
func (a *Admin) setAccountServer(m Membership) (Effect, error) {
	if !a.Accounting.IsOn() {
		return Effect{}, errNoAccounting
	}
	m.Role = "an account server"
	return a.enlist(a.Bindery.Server(), accounting.Servers, m, "accounting show")
}

// A BalanceChange sets those parts of a user's account that are not nil.
type BalanceChange struct {
	Name                string
	Balance, Add, Limit *int32
}

func (a *Admin) setBalance(c BalanceChange) (BalanceInfo, error) {
	user, err := users.find(a, c.Name)
	if err == nil && !a.Accounting.IsOn() {
		err = errNoAccounting
	}
	if err != nil {
		return BalanceInfo{}, err
	}
	err = a.change(func(e bindery.Editor) error {
		return accounting.Edit(e, user.Ref(), func(account *accounting.Account) error {
			assign(&account.Balance, c.Balance)
			assign(&account.Limit, c.Limit)
			if c.Add == nil {
				return nil
			}
			sum := int64(account.Balance) + int64(*c.Add)
			if account.Balance = int32(sum); sum != int64(account.Balance) {
				return fmt.Errorf("a balance cannot be %d: keep it within %d either way", sum, math.MaxInt32)
			}
			return nil
		})
	})
	info, _ := a.describeBalance(user)
	return info, err
}

func (a *Admin) describeBalance(user bindery.Object) (info BalanceInfo, hasOne bool) {
	account, err := accounting.Read(a.view(), user.Ref())
	info = BalanceInfo{Name: a.CodePage.Decode(user.Name), Balance: account.Balance}
	if account.Limit != accounting.Unlimited {
		info.Limit = &account.Limit
	}
	for _, hold := range a.Accounting.Holds(user.ID) {
		info.Held += int64(hold.Amount)
	}
	return info, err == nil
}

func (a *Admin) showAccounting(None) (AccountingInfo, error) {
	info := AccountingInfo{
		On: a.Accounting.IsOn(), Servers: a.memberNames(a.Bindery.Server().ID, accounting.Servers), Entries: a.Accounting.Entries(),
		Balances: []BalanceInfo{},
	}
	for _, user := range users.all(a) {
		if balance, hasOne := a.describeBalance(user); hasOne {
			info.Balances = append(info.Balances, balance)
		}
	}
	return info, nil
}

// A LedgerQuery picks entries. Its dates are as 2026-12-31, on the stations' clocks, and any field may be empty.
type LedgerQuery struct{ Name, Since, Before string }

// day returns the start of a date, or the zero time if that is empty.
func (a *Admin) day(date string) (time.Time, error) {
	if date == "" {
		return time.Time{}, nil
	}
	t, err := time.ParseInLocation(time.DateOnly, date, a.Location)
	if err != nil {
		return t, fmt.Errorf("%q is no date: write it as 2026-12-31", date)
	}
	return t, nil
}

func (a *Admin) listLedger(q LedgerQuery) ([]LedgerEntry, error) {
	since, sinceErr := a.day(q.Since)
	before, beforeErr := a.day(q.Before)
	client, nameErr := a.ref(ncp.TypeUser, q.Name)
	if err := errors.Join(sinceErr, beforeErr, nameErr); err != nil {
		return nil, err
	}
	var list []LedgerEntry
	inLedger := false // as a user who is gone may be
	err := a.Accounting.Each(func(e accounting.Entry) bool {
		isTheirs := q.Name == "" || client.Name == bindery.NameOf(e.Client)
		inLedger = inLedger || isTheirs
		if isTheirs && !e.Time.Before(since) && (before.IsZero() || e.Time.Before(before)) {
			list = append(list, a.describeEntry(e))
		}
		return true
	})
	if err == nil && q.Name != "" && !inLedger {
		_, err = users.find(a, q.Name)
	}
	return list, err
}

func (a *Admin) describeEntry(e accounting.Entry) LedgerEntry {
	entry := LedgerEntry{
		Number: e.Number, Time: e.Time.In(a.Location), Kind: "note", Server: a.CodePage.Decode(e.Server), Client: a.CodePage.Decode(e.Client),
		Amount: e.Amount, OverLimit: e.OverLimit, Service: e.Service, CommentType: e.CommentType,
	}
	if e.IsCharge {
		entry.Kind, entry.Balance = "charge", &e.Balance
	}
	if strings.ContainsFunc(e.Comment, func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsControl(r) }) {
		entry.CommentHex = hex.EncodeToString([]byte(e.Comment))
	} else {
		entry.Comment = a.CodePage.Decode(e.Comment)
	}
	return entry
}

func (a *Admin) purgeLedger(before string) (uint64, error) {
	day, err := a.day(before)
	if err != nil {
		return 0, err
	}
	return a.Accounting.Purge(day)
}

// ledgerProblems warns well before charges are refused.
func (a *Admin) ledgerProblems() []string {
	if entries := a.Accounting.Entries(); entries >= accounting.MaxEntries*9/10 {
		return []string{fmt.Sprintf("the ledger has %d entries, and refuses charges at %d: save it with `ncpd accounting ledger --json`, and run `ncpd accounting purge`",
			entries, accounting.MaxEntries)}
	}
	return nil
}
