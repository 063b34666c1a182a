package server

import "ncpd/ncp"

// Rights to files and directories are those of c.fileUser().
var fileCalls = []call{}

// fullPath returns the full DOS path that a directory handle, or 0, and a path name.
func (c *conn) fullPath(handle uint8, path []byte) (string, error) {
	if handle != 0 {
		return "", ncp.ErrBadDirHandle
	}
	return string(path), nil
}

// openForSpool creates a file, or opens one for reading, with the station's
// rights but without a handle. erase deletes it, once it is closed.
func (c *conn) openForSpool(handle uint8, path []byte, create bool) (file spoolFile, erase func() error, err error) {
	return nil, nil, ncp.ErrUnknownCall
}
