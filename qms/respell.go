package qms

import (
	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

// A folder's path is stored in the stations' code page. In another page the
// directories above it may have other DOS names, which the volumes have worked out by now.

// respellFolders gives the stored queues, deleted ones too, the paths that their folders have now.
func (e *Engine) respellFolders(queues map[ncp.ObjectID]*Queue) error {
	s := e.config.Store
	known, byQueue := map[string]bool{}, map[ncp.ObjectID]string{}
	for _, path := range e.config.Folders.QueueFolders() {
		known[path], byQueue[queueOfFolder(path)] = true, path
	}
	present := func(stored string) string {
		if path, ok := byQueue[queueOfFolder(stored)]; ok && !known[stored] {
			return path
		}
		return stored
	}
	dead, err := deadFolders(s)
	if err != nil {
		return err
	}
	return s.Update(func(tx *store.Tx) error {
		for _, q := range queues {
			was := q.Folder
			q.Folder = present(was)
			if q.Folder == was {
				continue
			}
			q.store(tx)
			if err := respellProperty(e.config.Bindery.In(tx, ncp.Supervisor), q, was); err != nil {
				return err
			}
		}
		for _, was := range dead {
			if path := present(was); path != was {
				tx.Delete(deadFolderBucket, []byte(was))
				tx.Put(deadFolderBucket, []byte(path), nil)
			}
		}
		return nil
	})
}

// respellProperty leaves Q_DIRECTORY alone if somebody has changed it, or if the new path does not fit.
func respellProperty(editor bindery.Editor, q *Queue, was string) error {
	o, _ := editor.Get(q.ID) // if there is none, neither is there a property to read
	name := bindery.NameOf(queueDirectory)
	old, more, _, unread := editor.Read(o.Ref(), name, 1)
	var path bindery.Segment
	if unread != nil || string(ncp.BeforeNUL(old[:])) != was || copy(path[:], q.Folder) == len(path) {
		return nil
	}
	return editor.Write(o.Ref(), name, 1, &path, more)
}
