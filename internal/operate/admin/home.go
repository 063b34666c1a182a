package admin

import (
	"errors"
	"fmt"
	"slices"

	"ncpd/bindery"
	"ncpd/internal/cure"
	"ncpd/internal/files/volume"
)

// homeRights are RWCEMFA, which SYSCON grants.
const homeRights = volume.MayRead | volume.MayWrite | volume.MayCreate | volume.MayErase | volume.MayModify | volume.MayScan | volume.MayGrant

// createUserWithHome makes both the user and the directory, or neither.
func (a *Admin) createUserWithHome(n NewUser) (user bindery.Object, err error) {
	home, exists, err := a.findPath(n.Home)
	if err != nil {
		return user, err
	}
	if exists {
		return user, fmt.Errorf("%s is there already, and may be somebody else's: name a new directory, or add the user without one and %w",
			home.Spelled(), cure.Either("use `ncpd trustee grant`", "give the rights under Files"))
	}
	made, err := makeDirectories(home)
	if err == nil {
		user, err = a.createUser(n)
	}
	if err == nil {
		err = a.giveHome(home, user)
	}
	if err != nil {
		for _, dir := range slices.Backward(made) {
			err = errors.Join(err, volume.Operator.RemoveDirectory(dir))
		}
	}
	return user, err
}

// makeDirectories makes p and its missing parents, and returns those that it made, from the top down.
func makeDirectories(p volume.Path) (made []volume.Path, err error) {
	if p.IsTop() || p.Exists() {
		return nil, nil
	}
	if made, err = makeDirectories(p.Parent()); err != nil {
		return made, err
	}
	if err := volume.Operator.MakeDirectory(p, volume.AllRights); err != nil {
		return made, fmt.Errorf("cannot make %s: %w: give a DOS name of up to 8 characters, in a directory that can be written", p.Spelled(), err)
	}
	return append(made, p), nil
}

// giveHome deletes the user again if it fails.
func (a *Admin) giveHome(home volume.Path, user bindery.Object) error {
	err := volume.Operator.Alter(home, func(d *volume.Details) { d.Owner = user.ID })
	if err == nil {
		_, err = a.assign(volume.Operator, home, volume.Trustee{ID: user.ID, Rights: homeRights})
	}
	if err != nil {
		undoErr := a.change(func(e bindery.Editor) error { return e.Delete(user.Ref()) })
		return errors.Join(fmt.Errorf("cannot give %s to the user, so neither was made: %w", home.Spelled(), err), undoErr)
	}
	return nil
}
